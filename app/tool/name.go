package tool

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

// Every provider accepts a name of up to 64 of these characters that starts with a letter.
const maxModelName = 64

var (
	unfitInName     = regexp.MustCompile(`[^A-Za-z0-9_-]`)
	startsWithAlpha = regexp.MustCompile(`^[A-Za-z]`)
)

// ModelName is the name under which a model sees a tool: <slug>__<name>. If that does not suit
// every provider, or two tools could share it, it is adapted and ends in a checksum. It depends
// on nothing else, so a stored call keeps its name when other tools come and go.
//
// A call of a made-up tool has no slug, and keeps the name that the model gave it where that fits.
func ModelName(slug, name string) string {
	plain := name
	if slug != "" {
		plain = slug + "__" + name
	}
	fitted := unfitInName.ReplaceAllString(plain, "_")
	if !startsWithAlpha.MatchString(fitted) {
		fitted = "t" + fitted
	}
	ambiguous := strings.Contains(slug+"_", "__")
	if fitted == plain && len(plain) <= maxModelName && !ambiguous {
		return plain
	}
	sum := sha256.Sum256([]byte(slug + "/" + name))
	suffix := fmt.Sprintf("_%x", sum[:5])
	return fitted[:min(len(fitted), maxModelName-len(suffix))] + suffix
}
