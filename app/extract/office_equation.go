package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// equationText writes an equation of Word's or PowerPoint's, or a part of one, as it would be typed on one line.
func equationText(n *node) string {
	var text strings.Builder
	for _, part := range n.children() {
		next := equationPart(part)
		if part.name != "r" && unicode.IsDigit(lastRune(text.String())) && unicode.IsDigit(firstRune(next)) {
			text.WriteByte(' ') // as in 3 1/2
		}
		text.WriteString(next)
	}
	return text.String()
}

func equationPart(n *node) string {
	switch n.name {
	case "t":
		return n.content()
	case "del", "moveFrom":
		return ""
	case "sup":
		return operand("^", n)
	case "sub", "lim":
		return operand("_", n)
	case "fName":
		return equationText(n) + " "
	case "f":
		if n.child("fPr", "type").attr("val") == "noBar" { // a binomial coefficient, say
			return operand("", n.child("num")) + operand(" over ", n.child("den"))
		}
		return operand("", n.child("num")) + operand("/", n.child("den"))
	case "rad":
		if degree := equationText(n.child("deg")); degree != "" {
			return "root(" + degree + ", " + equationText(n.child("e")) + ")"
		}
		return operand("√", n.child("e"))
	case "nary":
		limits := operand("_", n.child("sub")) + operand("^", n.child("sup"))
		return signOf(n.child("naryPr", "chr"), "∫") + limits + " " + equationText(n.child("e"))
	case "d":
		inner := joinParts(n, "e", signOf(n.child("dPr", "sepChr"), "|"))
		return signOf(n.child("dPr", "begChr"), "(") + inner + signOf(n.child("dPr", "endChr"), ")")
	case "m":
		return joinParts(n, "mr", "; ")
	case "mr":
		return joinParts(n, "e", ", ")
	case "eqArr":
		return joinParts(n, "e", "; ")
	default:
		return equationText(n)
	}
}

// operand writes a part after its operator, in brackets unless it is one character. An empty part has no operator.
func operand(operator string, n *node) string {
	switch text := equationText(n); utf8.RuneCountInString(text) {
	case 0:
		return ""
	case 1:
		return operator + text
	default:
		return operator + "(" + text + ")"
	}
}

// signOf returns the sign that a property names, which may be none.
func signOf(property *node, usual string) string {
	if property == nil {
		return usual
	}
	return property.attr("val")
}

func joinParts(n *node, name, separator string) string {
	var parts []string
	for _, part := range n.all(name) {
		parts = append(parts, equationPart(part))
	}
	return strings.Join(parts, separator)
}
