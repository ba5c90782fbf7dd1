package access

import (
	"testing"

	"github.com/ganigeorgiev/fexpr"
	"github.com/pocketbase/pocketbase/core"
)

func TestRuleFor(t *testing.T) {
	users := core.NewAuthCollection("users")
	users.Fields.Add(&core.TextField{Name: "role"}, &core.NumberField{Name: "level"})
	member := core.NewRecord(users)
	member.Id = "ann"
	member.Set("role", "member")

	const own = `owner = @request.auth.id`
	for _, c := range []struct {
		auth *core.Record
		rule string
		want condition
	}{
		{member, `@request.auth.id != "" && (` + own + ` || @request.auth.role = "admin")`, own},
		{nil, `@request.auth.id != "" && ` + own, never},
		{member, `"member" = @request.auth.role || ` + own, always},
		{member, `@request.auth.collectionName = "staff" && a = 1 || b = 2`, `b = 2`},
		{member, `a = 1 || b = 2 && c = 3`, `(a = 1 || b = 2 && c = 3)`},
		{member, `(a = 1 || b = 2) && c = 3 // why`, `(a = 1 || b = 2) && c = 3`},
		{member, `@request.auth.level = "0"`, `@request.auth.level = "0"`},
		{member, `@request.auth.role:lower = "member"`, `@request.auth.role:lower = "member"`},
		{member, `@request.auth.role ~ "admin"`, `@request.auth.role ~ "admin"`},
		{member, `strftime('%Y', created) = 'a"b\\'`, `strftime("%Y", created) = "a\"b\\"`},
	} {
		if got, err := ruleFor(c.auth, &c.rule); got != c.want || err != nil {
			t.Errorf("%s became %s, error %v; want %s", c.rule, got, err, c.want)
		}
	}
}

// A text from a caller's filter is written out next to a rule, so it must come back as that text alone.
func FuzzTextStaysText(f *testing.F) {
	for _, text := range []string{`plain`, `" || id != "`, `\`, `\" || 1 = 1) //`, "a\nb'", `\n{:p0}`} {
		f.Add(`a = ` + operand(fexpr.Token{Type: fexpr.TokenText, Literal: text}))
	}
	f.Fuzz(func(t *testing.T, filter string) {
		groups, err := fexpr.Parse(filter)
		if err != nil || len(groups) == 0 {
			return
		}
		written := or(reduce(groups, unchanged), "b = 1")
		again, err := fexpr.Parse(string(written))
		if err != nil || reduce(again, unchanged) != written {
			t.Errorf("%q was written as %q, which reads differently: %v", filter, written, err)
		}
	})
}
