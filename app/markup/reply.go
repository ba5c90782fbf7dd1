package markup

import (
	"bytes"
	"iter"
	"slices"
	"strconv"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

// Sections parses a reply as the web app does, with time and memory in proportion to its size. Formulas are
// code in the trees, and the only HTML is <br>. The citation [1] links to the first of sourceAddresses, and so
// on. It stays text where that is empty.
func Sections(source string, sourceAddresses ...string) iter.Seq[Section] {
	return func(yield func(Section) bool) {
		d := newDocument(replies, len(source))
		citations := newCiter(sourceAddresses, len(source))
		for section := range d.sections(lineEnds.Replace(source)) {
			if section.Tree != nil {
				d.keepAllText(section.Source, section.Tree)
			}
			if section.Tree != nil && len(sourceAddresses) > 0 {
				citations.linkAll(section.Source, section.Tree)
			}
			if !yield(section) {
				return
			}
		}
	}
}

// keepAllText changes the blocks that a renderer would hide or garble.
func (d *document) keepAllText(source []byte, tree ast.Node) {
	var lists []*ast.List
	walk(tree, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.LinkReferenceDefinition:
			d.showDefinition(source, node)
		case *gfm.TableCell:
			unescapeBars(source, node)
		case *ast.List:
			if node.IsOrdered() {
				lists = append(lists, node)
			}
		}
	})
	for _, list := range lists {
		keepNumbers(source, list)
	}
}

// keepNumbers starts a new list where the numbers jump. A list that is numbered 1 throughout counts up.
func keepNumbers(source []byte, list *ast.List) {
	var numbers []int
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		numbers = append(numbers, itemNumber(source, item))
	}
	if !slices.ContainsFunc(numbers, func(n int) bool { return n != 1 }) {
		return
	}
	current, item := list, list.FirstChild()
	for i, number := range numbers {
		if i > 0 && number != numbers[i-1]+1 {
			next := ast.NewList(list.Marker)
			next.Start, next.IsTight = number, list.IsTight
			list.Parent().InsertAfter(list.Parent(), current, next)
			current = next
		}
		following := item.NextSibling()
		if current != list {
			current.AppendChild(current, item)
		}
		item = following
	}
}

func itemNumber(source []byte, item ast.Node) int {
	const longestMarker = 20
	marker := source[item.Pos():min(item.Pos()+longestMarker, len(source))]
	number, _ := strconv.Atoi(string(digits.Find(bytes.TrimSpace(marker)))) // the parser found a number there
	return number
}
