package extract

import (
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/chatkeep/chatkeep/app/plaintext"
)

const maxNesting = 512

var errMalformed = errors.New("malformed content")

// node is an XML element under its name without a prefix, or text if it has no name.
// The methods take a nil node for a missing element, so that calls can be chained.
type node struct {
	name       string
	text       string
	attributes []xml.Attr
	nodes      []*node
}

// parseXML is explained at archive.streamXML.
func parseXML(r io.Reader, container string, visit func(*node)) (*node, error) {
	decoder := xml.NewDecoder(plaintext.NewReader(r))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	open := []*node{{name: "#document"}}
	for {
		token, err := decoder.RawToken()
		current := open[len(open)-1]
		if errors.Is(err, io.EOF) && len(open) == 1 && len(current.nodes) > 0 {
			return current.nodes[0], nil
		}
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) > maxNesting {
				return nil, errMalformed
			}
			open = append(open, &node{name: token.Name.Local, attributes: token.Attr})
		case xml.CharData:
			if len(open) > 1 && current.name != container {
				current.nodes = append(current.nodes, &node{text: string(token)})
			}
		case xml.EndElement:
			if token.Name.Local != current.name {
				return nil, errMalformed
			}
			open = open[:len(open)-1]
			if parent := open[len(open)-1]; parent.name == container {
				visit(current)
			} else {
				parent.nodes = append(parent.nodes, current)
			}
		}
	}
}

func (n *node) children() []*node {
	if n == nil {
		return nil
	}
	return n.nodes
}

// child follows a path of names, by the first child of each.
func (n *node) child(path ...string) *node {
	if len(path) == 0 {
		return n
	}
	for _, child := range n.children() {
		if child.name == path[0] {
			return child.child(path[1:]...)
		}
	}
	return nil
}

// all returns the descendants with a name, but not those inside them.
func (n *node) all(name string) []*node {
	var found []*node
	for _, child := range n.children() {
		if child.name == name {
			found = append(found, child)
		} else {
			found = append(found, child.all(name)...)
		}
	}
	return found
}

// first returns the first descendant with a name.
func (n *node) first(name string) *node {
	if found := n.all(name); len(found) > 0 {
		return found[0]
	}
	return nil
}

func (n *node) attr(name string) string {
	if n == nil {
		return ""
	}
	for _, attribute := range n.attributes {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

// number returns an attribute's value, or the fallback if it is not a whole number.
func (n *node) number(name string, fallback int) int {
	value, err := strconv.Atoi(n.attr(name))
	if err != nil {
		return fallback
	}
	return value
}

// content returns all the text inside an element.
func (n *node) content() string {
	if n != nil && n.name == "" {
		return n.text
	}
	var text strings.Builder
	for _, child := range n.children() {
		text.WriteString(child.content())
	}
	return text.String()
}
