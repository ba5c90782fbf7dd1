package access

import (
	"fmt"
	"strings"

	"github.com/ganigeorgiev/fexpr"
	"github.com/pocketbase/pocketbase/core"
)

const authPrefix = "@request.auth."

// ruleFor returns what an API rule still asks of a row once the caller is known; auth is
// nil for a guest. No index serves "the caller owns it, or is an admin", but one does
// serve what is left of that for a member.
func ruleFor(auth *core.Record, rule *string) (condition, error) {
	if rule == nil {
		return never, nil
	}
	if *rule == "" {
		return always, nil
	}
	groups, err := fexpr.Parse(*rule)
	if err != nil {
		return never, fmt.Errorf("parse the rule: %w", err)
	}
	return reduce(groups, func(comparison fexpr.Expr) condition { return decide(auth, comparison) }), nil
}

// decide settles whether a field of the caller equals a text. It leaves all else to SQLite.
func decide(auth *core.Record, comparison fexpr.Expr) condition {
	name, text, ok := nameAndText(comparison)
	if !ok || (comparison.Op != fexpr.SignEq && comparison.Op != fexpr.SignNeq) {
		return unchanged(comparison)
	}
	value, ok := callerText(auth, name)
	if !ok {
		return unchanged(comparison)
	}
	if (value == text) == (comparison.Op == fexpr.SignEq) {
		return always
	}
	return never
}

// callerText returns the value of a name such as @request.auth.role, if that is a text.
func callerText(auth *core.Record, name string) (string, bool) {
	field, ok := strings.CutPrefix(name, authPrefix)
	switch {
	case !ok:
		return "", false
	case auth == nil:
		return "", true
	case field == core.FieldNameCollectionName:
		return auth.Collection().Name, true
	default:
		value, ok := auth.GetRaw(field).(string)
		return value, ok
	}
}

// ClosedToGuests reports whether a guest can read no record of a collection, whatever it holds.
func ClosedToGuests(collection *core.Collection) bool {
	return RefusesGuests(collection.ListRule) && RefusesGuests(collection.ViewRule)
}

// RefusesGuests reports whether no guest can pass a rule, whatever they send.
func RefusesGuests(rule *string) bool {
	rest, err := ruleFor(nil, rule)
	return err == nil && rest == never
}
