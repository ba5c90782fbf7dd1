package markup

import (
	"regexp"
	"strconv"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

var (
	// citation is [1], or several numbers in one pair of brackets. ui/src/markdown/citations.ts has the same.
	citation = regexp.MustCompile(`\[[1-9]\d{0,2}(?:(?:, ?|[-–])[1-9]\d{0,2}){0,9}\]`)
	digits   = regexp.MustCompile(`\d+`)
)

const citationClass = "citation"

// IsCitation reports whether a node is a link that Sections made of a source's number.
func IsCitation(node ast.Node) bool {
	class, _ := node.AttributeString("class")
	return class == citationClass
}

// A citer turns the numbers of a reply's sources into links.
type citer struct {
	addresses []string
	// room is how many more bytes the links may add, since each repeats an address.
	room int
}

func newCiter(addresses []string, size int) *citer { return &citer{addresses, 256<<10 + 16*size} }

// linkAll leaves code, formulas and the labels of links alone.
func (c *citer) linkAll(source []byte, parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Link, *ast.Image, *ast.CodeSpan:
		case *ast.Text:
			// The parser cuts a text at each bracket.
			for node.NextSibling() != nil && node.Merge(node.NextSibling(), source) {
				parent.RemoveChild(parent, node.NextSibling())
			}
			c.linkText(source, node)
		default:
			c.linkAll(source, node)
		}
	}
}

func (c *citer) linkText(source []byte, node *ast.Text) {
	start := node.Segment.Start
	for _, found := range citation.FindAllIndex(source[start:node.Segment.Stop], -1) {
		brackets := text.NewSegment(start+found[0], start+found[1])
		if node.IsRaw() || brackets.Start > 0 && source[brackets.Start-1] == '\\' {
			continue
		}
		numbers := digits.FindAllIndex(brackets.Value(source), -1)
		for _, at := range numbers {
			label := text.NewSegment(brackets.Start+at[0], brackets.Start+at[1])
			number, _ := strconv.Atoi(string(label.Value(source))) // it is three digits at most
			if len(numbers) == 1 {
				label = brackets
			}
			c.link(node, label, number)
		}
	}
}

// link makes a link of a part of the node's text, and leaves the node with what follows that.
func (c *citer) link(node *ast.Text, label text.Segment, number int) {
	const markupSize = 100
	if number > len(c.addresses) || c.addresses[number-1] == "" || c.room < 0 {
		return
	}
	link := ast.NewLink()
	link.Destination = []byte(c.addresses[number-1])
	link.SetAttributeString("class", citationClass)
	link.AppendChild(link, ast.NewTextSegment(label))
	c.room -= len(link.Destination) + markupSize

	parent := node.Parent()
	parent.InsertBefore(parent, node, ast.NewTextSegment(node.Segment.WithStop(label.Start)))
	parent.InsertBefore(parent, node, link)
	node.Segment = text.NewSegment(label.Stop, node.Segment.Stop)
}
