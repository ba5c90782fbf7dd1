package tests

import (
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestAnEmailIsOneAccountWhateverItsCase(t *testing.T) {
	t.Parallel()
	server := h.Start(t)
	root := server.Superuser()
	login := func(email string) h.Fields {
		return h.Fields{"email": email, "password": h.Password, "passwordConfirm": h.Password}
	}
	for _, collection := range []string{"users", "_superusers"} {
		other := root.Create(collection, login("other@example.com")).OK().Str("id")
		for stored, typed := range map[string]string{"mia@example.com": "Mia@Example.com", "Émile@example.com": "émile@example.com"} {
			id := root.Create(collection, login(stored)).OK().Str("id")
			if got := server.SignIn(collection, typed).ID; got != id {
				t.Errorf("%s signs in as %s, want %s", typed, got, id)
			}
			if code := root.Create(collection, login(typed)).Want(400).Str("data.email.code"); code != "validation_not_unique" {
				t.Errorf("adding %s gives %q", typed, code)
			}
			root.Update(collection, other, h.Fields{"email": typed}).Want(400)
			root.Update(collection, id, h.Fields{"email": typed}).OK()
		}
	}
}
