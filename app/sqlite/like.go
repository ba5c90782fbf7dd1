package sqlite

import (
	"bytes"
	"context"
	"errors"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"
)

// registerLike replaces LIKE … ESCAPE, which is what a filter's ~ becomes. SQLite's own takes the
// text's length times the pattern's, and cannot be interrupted: minutes for one message.
func registerLike(conn *sqlite3.Conn) error {
	like := func(result sqlite3.Context, arg ...sqlite3.Value) {
		for _, value := range arg {
			if value.Type() == sqlite3.NULL {
				return
			}
		}
		escape := arg[2].Text()
		if len(escape) != 1 {
			result.ResultError(errors.New("ESCAPE must be one ASCII character"))
			return
		}
		pattern := parseLike(lowerASCII(arg[0].RawText()), escape[0])
		matches := pattern.matches(conn.GetInterrupt(), lowerASCII(arg[1].RawText()))
		if conn.GetInterrupt().Err() != nil {
			result.ResultError(sqlite3.INTERRUPT)
			return
		}
		result.ResultBool(matches)
	}
	return conn.CreateFunction("like", 3, sqlite3.DETERMINISTIC|sqlite3.INNOCUOUS, like)
}

// lowerASCII returns a copy of the text as LIKE sees it, which ends at a zero byte.
func lowerASCII(text []byte) []byte {
	text, _, _ = bytes.Cut(text, []byte{0})
	lower := make([]byte, len(text))
	for i, b := range text {
		if 'A' <= b && b <= 'Z' {
			b += 'a' - 'A'
		}
		lower[i] = b
	}
	return lower
}

// likePattern holds what stands between a pattern's % signs, with a zero byte for each _. A nil one matches nothing.
type likePattern [][]byte

func parseLike(pattern []byte, escape byte) likePattern {
	var parts likePattern
	var part []byte
	escaped := false
	for _, b := range pattern {
		switch {
		case escaped:
			part, escaped = append(part, b), false
		case b == escape:
			escaped = true
		case b == '%':
			parts, part = append(parts, part), nil
		case b == '_':
			part = append(part, 0)
		default:
			part = append(part, b)
		}
	}
	if escaped {
		return nil
	}
	return append(parts, part)
}

// matches gives up once ctx has ended.
func (p likePattern) matches(ctx context.Context, text []byte) bool {
	if p == nil {
		return false
	}
	text, ok := cutPart(text, p[0])
	for i := 1; ok && i < len(p); i++ {
		if i == len(p)-1 {
			text = lastCharacters(text, utf8.RuneCount(p[i]))
		}
		text, ok = findPart(ctx, text, p[i])
	}
	return ok && len(text) == 0
}

// findPart returns what follows the first match of a part.
func findPart(ctx context.Context, text, part []byte) (rest []byte, found bool) {
	literal, _, _ := bytes.Cut(part, []byte{0})
	for ctx.Err() == nil {
		start := bytes.Index(text, literal)
		if start < 0 {
			break
		}
		text = text[start:]
		if rest, ok := cutPart(text, part); ok || len(text) == 0 {
			return rest, ok
		}
		_, size := utf8.DecodeRune(text)
		text = text[size:]
	}
	return nil, false
}

// cutPart returns what follows a part at the very start of the text.
func cutPart(text, part []byte) (rest []byte, found bool) {
	for _, b := range part {
		size := 1
		if len(text) == 0 || (b != 0 && b != text[0]) {
			return nil, false
		}
		if b == 0 {
			_, size = utf8.DecodeRune(text)
		}
		text = text[size:]
	}
	return text, true
}

func lastCharacters(text []byte, count int) []byte {
	start := len(text)
	for range count {
		_, size := utf8.DecodeLastRune(text[:start])
		start -= size
	}
	return text[start:]
}
