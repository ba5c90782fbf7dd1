// Package plaintext turns the bytes of a text file into UTF-8, as a browser would: by its byte order
// mark, or as UTF-8 if it looks like that, and otherwise as Windows-1252, which Excel writes.
package plaintext

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns content as UTF-8, and the name of its encoding if that had to be assumed.
// Damaged UTF-8 is passed on as it is.
func Decode(content []byte) (text, assumed string) {
	reader := NewReader(bytes.NewReader(content))
	decoded, _ := io.ReadAll(reader) // neither memory nor these decoders can fail
	return string(decoded), reader.Assumed()
}

// Reader is Decode for a stream.
//
// The library judges by the first kilobyte that it is shown, and in many files that is plain
// ASCII, which tells nothing. So it is shown some of the first bytes that are not.
type Reader struct {
	source  *bufio.Reader
	decoded io.Reader // nil while all has been ASCII
	begun   bool
	assumed string
}

// NewReader returns a Reader of r.
func NewReader(r io.Reader) *Reader { return &Reader{source: bufio.NewReader(r)} }

// Assumed names the encoding of what has been read, unless that is Unicode, which leaves no doubt.
func (r *Reader) Assumed() string { return r.assumed }

func (r *Reader) Read(p []byte) (int, error) {
	if r.decoded != nil {
		return r.decoded.Read(p)
	}
	ahead, err := r.source.Peek(r.source.Size())
	if len(ahead) == 0 {
		return 0, err
	}
	if isASCII(ahead[0]) {
		r.begun = true
		return r.source.Read(p[:min(len(p), len(firstRun(ahead)))])
	}

	r.decoded = transform.NewReader(r.source, r.chooseDecoder(ahead))
	return r.decoded.Read(p)
}

func (r *Reader) chooseDecoder(ahead []byte) transform.Transformer {
	if marked, _, hasMark := charset.DetermineEncoding(ahead, ""); hasMark && !r.begun {
		return unicode.BOMOverride(marked.NewDecoder())
	}
	// The spaces keep the library from taking the run's start for a byte order mark, and its end for a cut character.
	found, name, _ := charset.DetermineEncoding(slices.Concat([]byte(" "), typicalRun(ahead), []byte(" ")), "")
	if name != "utf-8" {
		r.assumed = name
	}
	return found.NewDecoder()
}

// typicalRun returns a run of bytes beyond ASCII that is valid UTF-8 if most of those in b are, and otherwise one
// that is not. The first alone can mislead: UTF-8 may have a stray byte, and "ß“" in Windows-1252 is valid UTF-8.
func typicalRun(b []byte) []byte {
	first := firstRun(b)
	var agreeing, others [][]byte
	for len(b) > 0 {
		run := firstRun(b)
		b = b[len(run):]
		switch {
		case isASCII(run[0]):
		case utf8.Valid(run) == utf8.Valid(first):
			agreeing = append(agreeing, run)
		default:
			others = append(others, run)
		}
	}
	if len(others) > len(agreeing) {
		return others[0]
	}
	return first
}

// firstRun returns the leading bytes that are all ASCII, or all not.
func firstRun(b []byte) []byte {
	end := slices.IndexFunc(b, func(c byte) bool { return isASCII(c) != isASCII(b[0]) })
	if end < 0 {
		return b
	}
	return b[:end]
}

func isASCII(c byte) bool { return c < utf8.RuneSelf }
