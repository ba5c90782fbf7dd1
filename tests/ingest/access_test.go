package ingest_test

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func ownKeys(user *harness.Client) []string {
	return slices.Sorted(slices.Values(user.Get("/api/chat/sessions?archived=any").OK().Strs("items.#.sessionKey")))
}

func (s *site) link(user *harness.Client, externalID string) {
	s.admin.Update("users", user.ID, fields{"externalId": externalID}).OK()
}

func TestUsersClaimTheirChats(t *testing.T) {
	s := newSite(t)
	ann, bob := s.Member(), s.Member()
	for _, key := range []string{ada, adaThen, "slack:ada", "bridle:" + bob.ID, "bridle:cleo", "bridle:anon-1", "bridle:admin"} {
		s.write("garden", key, event{ID: key, Type: "user", TS: epoch, Data: fields{"text": "Hi"}})
	}
	s.sync()
	harness.Equal(t, "by id", ownKeys(bob), []string{"bridle:" + bob.ID})

	s.link(ann, "ada")
	harness.Equal(t, "after linking", ownKeys(ann), []string{ada, adaThen})
	harness.Equal(t, "what she finds", ann.Get("/api/chat/search?q=hi").OK().Num("items.#"), 2)
	for _, nobodys := range []string{"anon-1", "admin", bob.ID} {
		s.link(ann, nobodys)
		harness.Equal(t, "as "+nobodys, ownKeys(ann), nil)
	}

	const email = "cleo@example.com"
	s.admin.Create("users", fields{"email": email, "externalId": "cleo", "password": harness.Password, "passwordConfirm": harness.Password}).OK()
	harness.Equal(t, "after creation", ownKeys(s.SignIn("users", email)), []string{"bridle:cleo"})
}

func TestAMemberOnlyReadsAndRates(t *testing.T) {
	s := newSite(t)
	ann := s.Member()
	s.link(ann, "ada")
	s.write("garden", ada, said(1, "user", "Hi"), said(2, "system", "Secret"), said(3, "assistant", "Hello"))
	s.sync()
	id := s.chat("garden", ada).Str("id")
	transcript := ann.Transcript(id)
	harness.Equal(t, "what she sees", transcript.Strs("items.#.eventId"), []string{"e1", "e3"})
	ann.Create("feedback", fields{"message": transcript.Str("items.1.id"), "rating": -1}).OK()
	ann.Create("messages", fields{"session": id, "content": "More"}).Want(http.StatusForbidden)
	ann.Update("sessions", id, fields{"archived": true}).Want(http.StatusForbidden)
	ann.Delete("sessions", id).Want(http.StatusForbidden)
	s.admin.Update("sessions", id, fields{"archived": true}).OK()
}

func TestAMemberSyncsTheirOwnAndLearnsNothingElse(t *testing.T) {
	s := newSite(t)
	ann := s.Member()
	s.link(ann, "ada")
	s.write("garden", ada, turns(1, 2)...)
	s.write("secret", "bridle:bob", turns(1, 2)...)
	s.writeRaw("secret", "bridle:broken", "?\n")
	s.Guest().Post("/api/chat/sync", nil).Want(http.StatusUnauthorized)

	result := ann.Sync()
	harness.Equal(t, "files, messages and failures", result.Strs("[files,messages,failures.#]"), []string{"1", "2", "0"})
	harness.Equal(t, "the others' chats", len(s.chats("secret")), 0)
	s.admin.Sync()
	harness.Equal(t, "her status", strings.TrimSpace(ann.Get("/api/chat/sync").OK().Body), `{"enabled":true}`)
	harness.Equal(t, "the agents that she sees", ann.List("agents", "").Strs("items.#.slug"), []string{"guide"})

	s.must(os.RemoveAll(s.folder))
	if result = ann.Sync(); result.Num("failures.#") != 1 || strings.Contains(result.Body, s.folder) {
		t.Errorf("want a failure that does not name the source, got %s", result.Body)
	}
}

func TestTheAdminHistoryIsEveryAdminsOwn(t *testing.T) {
	s := newSite(t)
	second, member := s.Admin(), s.Member()
	watcher := second.Realtime("chat/me")
	watcher.Await("chat/me", map[string]string{"action": "heartbeat"})
	s.write("garden", "bridle:admin", turns(1, 2)...)
	s.write("garden", ada, turns(1, 2)...)
	s.sync()

	id := watcher.Await("chat/me", map[string]string{"record.sessionKey": "bridle:admin"}).Str("record.id")
	harness.Equal(t, "the owner's", ownKeys(s.admin), []string{"bridle:admin"})
	harness.Equal(t, "another admin's", ownKeys(second), []string{"bridle:admin"})
	harness.Equal(t, "what an admin finds", second.Get(`/api/chat/search?q="turn+2"`).OK().Strs("items.#.session"), []string{id})
	if archive := second.Get("/api/chat/export").OK().Body; !strings.Contains(archive, id) {
		t.Error("the chat is missing from an admin's export")
	}
	member.View("sessions", id).Want(http.StatusNotFound)
	second.Create("messages", fields{"session": id, "content": "More"}).Want(http.StatusForbidden)

	s.admin.Update("users", second.ID, fields{"role": "member"}).OK()
	harness.Equal(t, "a former admin's", ownKeys(second), nil)
}
