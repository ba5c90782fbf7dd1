package sharing

import (
	"net/http"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestANewPasswordEndsLastingAccess(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.NewModel(t).Env())
	root, bystander := server.Superuser(), server.Member()
	othersFeed := follow(bystander, "").OK().Str("urls.json")
	const next = "a new password 1"
	change := fields{"oldPassword": harness.Password, "password": next, "passwordConfirm": next}

	for person, setPassword := range map[string]func(ann *harness.Client){
		"ADMIN":     func(ann *harness.Client) { server.Admin().Update("users", ann.ID, change).OK() },
		"SUPERUSER": func(ann *harness.Client) { root.Update("users", ann.ID, change).OK() },
		"SELF":      func(ann *harness.Client) { ann.Update("users", ann.ID, change).OK() },
	} {
		ann := server.Member()
		session := ann.Ask("", "hello").Session
		feed := follow(ann, "").OK().Str("urls.json")
		link := ann.Post(linksOf(session), nil).OK().Str("url")
		ticket := ann.Post("/api/chat/export", nil).OK().Str("url")
		account := fields{"service": "telegram", "externalId": person, "user": ann.ID}
		telegram := root.Create("bot_people", account).OK().Str("id")

		// Neither another change nor a refused one ends anything.
		ann.Update("users", ann.ID, fields{"name": "Ann"}).OK()
		root.Update("users", ann.ID, fields{"password": "short", "passwordConfirm": "short"}).Want(http.StatusBadRequest)
		open(server, feed).OK()

		setPassword(ann)
		open(server, feed).Want(http.StatusNotFound)
		open(server, ticket).Want(http.StatusUnauthorized)
		if user := root.View("bot_people", telegram).OK().Str("user"); user != "" {
			t.Errorf("%s: the Telegram account is still linked", person)
		}
		open(server, link).OK()
	}
	open(server, othersFeed).OK()
}
