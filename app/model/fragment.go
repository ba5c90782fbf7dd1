package model

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// A fragment is what stands between the quotes of a JSON string. It stays
// escaped because it may end in the middle of a character.
type fragment []byte

// fragmentOf takes a string. It also takes a number or a truth value, as which some servers send a token like "35".
func fragmentOf(value gjson.Result) fragment {
	switch value.Type {
	case gjson.String:
		return fragment(value.Raw[1 : len(value.Raw)-1])
	case gjson.Number, gjson.True, gjson.False:
		return fragment(value.Raw)
	default:
		return nil
	}
}

// A joiner decodes fragments, holding half a character back until the rest arrives.
type joiner struct{ held fragment }

func (j *joiner) join(f fragment) string {
	if len(j.held) > 0 {
		f = append(j.held, f...)
	}
	whole := len(f) - f.unfinished()
	j.held = slices.Clip(f[whole:]) // f may be part of a chunk
	return f[:whole].decode()
}

func (j *joiner) flush() string {
	held := j.held
	j.held = nil
	return held.decode()
}

// unfinished counts the bytes at the end that only begin a character.
func (f fragment) unfinished() int {
	const escape = len(`\ud83d`)
	if n := len(f) - escape; n >= 0 && f[n] == '\\' && f[n+1] == 'u' {
		backslashesBefore := n - len(bytes.TrimRight(f[:n], `\`))
		highSurrogate := (f[n+2] == 'd' || f[n+2] == 'D') && strings.IndexByte("89abAB", f[n+3]) >= 0
		if highSurrogate && backslashesBefore%2 == 0 {
			return escape
		}
	}
	for n := 1; n < utf8.UTFMax && n <= len(f); n++ {
		if tail := f[len(f)-n:]; utf8.RuneStart(tail[0]) && !utf8.FullRune(tail) {
			return n
		}
	}
	return 0
}

func (f fragment) decode() string {
	if bytes.IndexByte(f, '\\') < 0 && utf8.Valid(f) {
		return string(f)
	}
	// The only error left after parsing is a broken character, which becomes U+FFFD.
	text, _ := jsontext.AppendUnquote(nil, `"`+string(f)+`"`)
	return string(text)
}
