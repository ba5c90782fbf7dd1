package access

import (
	"strings"

	"github.com/ganigeorgiev/fexpr"
)

// condition is an expression in PocketBase's filter language, or one of two constants.
type condition string

const (
	always condition = "always"
	never  condition = "never"
)

// reduce writes a parsed filter out again, with each comparison replaced by what
// replace makes of it, and without the parts that the constants among those decide.
func reduce(groups []fexpr.ExprGroup, replace func(fexpr.Expr) condition) condition {
	// As in SQL, && binds more tightly than ||.
	earlier, current := never, always
	for i, group := range groups {
		if i > 0 && group.Join == fexpr.JoinOr {
			earlier, current = or(earlier, current), always
		}
		switch item := group.Item.(type) {
		case fexpr.Expr:
			current = and(current, replace(item))
		case []fexpr.ExprGroup:
			current = and(current, reduce(item, replace))
		default:
			current = never // the parser makes nothing else
		}
	}
	return or(earlier, current)
}

func and(a, b condition) condition {
	switch {
	case a == always || b == never:
		return b
	case b == always || a == never:
		return a
	default:
		return a + " && " + b
	}
}

func or(a, b condition) condition {
	switch {
	case a == never || b == always:
		return b
	case b == never || a == always:
		return a
	default:
		return "(" + a + " || " + b + ")"
	}
}

// unchanged writes a comparison as the parser read it.
func unchanged(comparison fexpr.Expr) condition {
	return condition(operand(comparison.Left) + " " + string(comparison.Op) + " " + operand(comparison.Right))
}

var textEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func operand(token fexpr.Token) string {
	switch token.Type {
	case fexpr.TokenText:
		return `"` + textEscapes.Replace(token.Literal) + `"`
	case fexpr.TokenFunction:
		tokens, _ := token.Meta.([]fexpr.Token)
		arguments := make([]string, len(tokens))
		for i, argument := range tokens {
			arguments[i] = operand(argument)
		}
		return token.Literal + "(" + strings.Join(arguments, ", ") + ")"
	default:
		return token.Literal
	}
}

// nameAndText takes apart a comparison of a name with a text, in either order.
func nameAndText(comparison fexpr.Expr) (name, text string, ok bool) {
	left, right := comparison.Left, comparison.Right
	if left.Type == fexpr.TokenText {
		left, right = right, left
	}
	return left.Literal, right.Literal, left.Type == fexpr.TokenIdentifier && right.Type == fexpr.TokenText
}
