package markup

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Where a web address in running text ends. ui/src/markdown/address.ts has the same rules.

const (
	// marksInNames are the few marks outside ASCII that occur in the names of pages.
	marksInNames  = "–·・’"
	trailingMarks = "?!.,:;*_~'" + marksInNames
)

var (
	nothing = regexp.MustCompile(`^\b\B`)
	// Goldmark finds a web address only after a space, and only in ASCII, so it is left with those for mail.
	mailAddresses = extension.NewLinkifyParser(
		extension.WithLinkifyURLRegexp(nothing), extension.WithLinkifyWWWRegexp(nothing),
	)
)

// webAddresses parses an address that stands in the text. Goldmark calls its parsers only at
// punctuation, so this one looks back for the first letters, and takes them from the text before.
type webAddresses struct{}

func (webAddresses) Trigger() []byte { return []byte{':', '.'} }

func (webAddresses) Parse(block ast.Node, reader text.Reader, context parser.Context) ast.Node {
	line, segment := reader.PeekLine()
	before, ok := block.LastChild().(*ast.Text)
	if !ok || before.Segment.Stop != segment.Start || context.IsInLinkLabel() {
		return nil
	}
	letters, mark := addressOpening(before.Value(reader.Source()), line)
	if letters == 0 {
		return nil
	}
	length := addressLength(line[mark:])
	if length == 0 {
		return nil
	}

	before.Segment.Stop -= letters
	address := text.NewSegment(before.Segment.Stop, segment.Start+mark+length)
	link := ast.NewAutoLink(ast.AutoLinkURL, ast.NewTextSegment(address))
	if line[0] == '.' {
		link.Protocol = []byte("http")
	}
	reader.Advance(mark + length)
	return link
}

// addressOpening measures the two halves of "https" "://" or "www" ".", if the texts meet within one.
func addressOpening(before, after []byte) (letters, mark int) {
	endsWith := func(word string) bool {
		return strings.EqualFold(string(before[max(0, len(before)-len(word)):]), word)
	}
	switch {
	case hasPrefix(after, "://") && endsWith("https"):
		return 5, 3
	case hasPrefix(after, "://") && endsWith("http"):
		return 4, 3
	case after[0] == '.' && endsWith("www") && (len(before) == 3 || !util.IsAlphaNumeric(before[len(before)-4])):
		return 3, 1
	default:
		return 0, 0
	}
}

// addressLength measures an address from its host on.
func addressLength(line []byte) int {
	first, _ := utf8.DecodeRune(line)
	if !unicode.In(first, unicode.L, unicode.Nd) && first != '[' {
		return 0
	}
	end, inHost, inASCIIName := 0, true, false
	for end < len(line) {
		r, size := utf8.DecodeRune(line[end:])
		isWordAfterHost := inHost && inASCIIName && line[end-1] != '.' && isUnspaced(r)
		if isWordAfterHost || endsAddress(r) || hasPrefix(line[end:], "**", "~~") {
			break
		}
		inHost = inHost && !strings.ContainsRune("/?#", r)
		inASCIIName = r == '.' || inASCIIName && r < utf8.RuneSelf
		end += size
	}
	return len(withoutTrailingMarks(line[:end]))
}

// endsAddress takes punctuation outside ASCII for the sentence's.
func endsAddress(r rune) bool {
	if unicode.IsSpace(r) || strings.ContainsRune("<>\"`", r) {
		return true
	}
	return r >= utf8.RuneSelf && unicode.In(r, unicode.P, unicode.S) && !strings.ContainsRune(marksInNames, r)
}

// withoutTrailingMarks keeps a closing bracket that the address has opened.
func withoutTrailingMarks(address []byte) []byte {
	count := func(bracket string) int { return bytes.Count(address, []byte(bracket)) }
	unopened := map[rune]int{')': count(")") - count("("), ']': count("]") - count("[")}
	return bytes.TrimRightFunc(address, func(r rune) bool {
		if unopened[r] > 0 {
			unopened[r]--
			return true
		}
		return strings.ContainsRune(trailingMarks, r)
	})
}
