package model

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// An output turns the strings of a stream into deltas: whole characters, with
// reasoning apart from text, and nothing that the caller already has.
type output struct {
	emit            func(Delta)
	text, reasoning joiner
	thoughts        thoughtSplitter
	withheld        string // see conversation
}

// write reports whether anything was passed on.
func (o *output) write(text, reasoning fragment) bool {
	d := o.thoughts.split(o.text.join(text))
	d.Reasoning = o.reasoning.join(reasoning) + d.Reasoning
	return o.send(d)
}

// flush releases what was held back, once no more can come. A broken call is not
// flushed: the next attempt writes that part again, and whole.
func (o *output) flush() {
	d := o.thoughts.split(o.text.flush())
	d.Reasoning = o.reasoning.flush() + d.Reasoning
	o.send(d)
	o.send(o.thoughts.flush())
}

func (o *output) send(d Delta) bool {
	for o.withheld != "" && d.Text != "" {
		_, size := utf8.DecodeRuneInString(o.withheld)
		rest, repeated := strings.CutPrefix(d.Text, o.withheld[:size])
		d.Text, o.withheld = rest, o.withheld[size:]
		if !repeated {
			o.withheld = ""
		}
	}
	if d == (Delta{}) {
		return false
	}
	o.emit(d)
	return true
}

// A fragment is what stands between the quotes of a JSON string. It stays
// escaped because it may end in the middle of a character.
type fragment []byte

// UnmarshalJSON takes a string or null.
func (f *fragment) UnmarshalJSON(literal []byte) error {
	switch literal[0] {
	case '"':
		*f = bytes.Clone(literal[1 : len(literal)-1])
	case 'n':
	default:
		return errors.New("not a string")
	}
	return nil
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
