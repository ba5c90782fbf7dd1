package export

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	// These leave room for the number of a repeated name within the 255 bytes that file systems allow.
	maxStemBytes      = 200
	maxExtensionBytes = 32
)

var windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)`)

// folderNames are the names that are taken in one folder of a zip.
type folderNames map[string]bool

// add returns the name closest to the given one that can be unpacked on any system, and takes it.
func (taken folderNames) add(given string) string {
	stem, extension := safeName(given)
	name := stem + extension
	for n := 2; taken[comparableName(name)]; n++ {
		name = fmt.Sprintf("%s (%d)%s", stem, n, extension)
	}
	taken[comparableName(name)] = true
	return name
}

// comparableName is equal for names that Windows or macOS takes for the same.
func comparableName(name string) string { return strings.ToUpper(norm.NFC.String(name)) }

func safeName(given string) (stem, extension string) {
	name := strings.Map(func(r rune) rune {
		// A change of direction can disguise an extension.
		if strings.ContainsRune(`/\:*?"<>|`, r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return '_'
		}
		return r
	}, given)
	name = strings.TrimRight(strings.TrimSpace(name), ". ")
	if windowsDevice.MatchString(name) {
		name = "_" + name
	}
	extension = path.Ext(name)
	if len(extension) > maxExtensionBytes || extension == name {
		extension = ""
	}
	stem = strings.TrimSuffix(name, extension)
	if len(stem) > maxStemBytes {
		stem = strings.TrimRight(strings.ToValidUTF8(stem[:maxStemBytes], ""), ". ")
	}
	return cmp.Or(stem, "file"), extension
}
