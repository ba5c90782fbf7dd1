package review

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestAListFindsEveryChatInOrderOfActivity(t *testing.T) {
	t.Parallel()
	h := history{harness.Start(t)}
	ann, admin := h.Member(), h.Admin()
	const chats = 420
	_, err := h.DB("data.db").Exec(`
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO sessions (title, owner, channel, lastActivity)
		SELECT 'Pine marten', ?, 'api', strftime('%Y-%m-%d %H:%M:%fZ', '2026-01-01', i || ' minutes') FROM n`,
		chats, ann.ID)
	if err != nil {
		t.Fatal(err)
	}
	if output, err := h.Run("reindex"); err != nil {
		t.Fatal(err, output)
	}
	// These chats have the oldest matches, and the newest activity.
	revive := func(role, text string) (session, message string) {
		session = h.chat(ann, nil)
		message = h.add(fields{"session": session, "role": role, "content": text, "sentAt": "2020-01-01 12:00:00Z"})
		h.say(session, "user", "Something else")
		return session, message
	}
	revived, message := revive("user", "I saw a Pine Marten today")
	revive("user", "Pines and a marten")
	backstage, _ := revive("tool", "pine marten")

	for _, c := range []struct {
		who   *harness.Client
		scope string
		first []string
	}{{ann, "mine", []string{revived}}, {admin, "all", []string{backstage, revived}}} {
		var all []string
		var list harness.Response
		for page := 1; page <= 9; page++ {
			list = c.who.Get(fmt.Sprintf("/api/chat/sessions?q=pine+mart&scope=%s&page=%d", c.scope, page)).OK()
			all = append(all, list.Strs("items.#.id")...)
		}
		older := c.who.Get("/api/collections/sessions/records?perPage=500&sort=-lastActivity&filter=title~'Pine'")
		wantList(t, c.scope, all, append(c.first, older.OK().Strs("items.#.id")...)...)
		if list.Num("totalItems") != chats+len(c.first) || list.Get("totalCapped").Bool() {
			t.Errorf("%s: the last page counts %d", c.scope, list.Num("totalItems"))
		}
	}

	list := ann.Get("/api/chat/sessions?q=pine+mart").OK()
	if list.Num("totalItems") != 350 || !list.Get("totalCapped").Bool() {
		t.Errorf("the first page counts %d, want more than 350", list.Num("totalItems"))
	}
	wantList(t, "messages", list.Strs("items.#.hit.message")[:2], message, "")
	wantList(t, "highlights", highlighted(list.At("items.0.hit")), "Pine", "Marten")
}

func TestLongTextsTakeTheirPlaceAmongTheMatches(t *testing.T) {
	t.Parallel()
	h := history{harness.Start(t)}
	ann, admin := h.Member(), h.Admin()
	long := strings.Repeat("padding ", 10_000) + "needle"
	var chats, messages []string
	for i, text := range []string{long, "needle", long, "needle", long} {
		session, at := h.chat(ann, nil), fmt.Sprintf("2026-03-0%d 12:00:00Z", 9-i)
		chats = append(chats, session)
		messages = append(messages, h.add(fields{"session": session, "role": "user", "content": text, "sentAt": at}))
	}
	harness.Eventually(t, "the long texts are indexed", func() bool {
		return search(ann, "needle", "").Num("items.#") == len(messages)
	})
	for _, scope := range []string{"scope=all", "owner=" + ann.ID} {
		wantChats(t, admin, "q=needle&"+scope, chats...)
		wantList(t, scope, search(admin, "needle", "&"+scope).Strs("items.#.message"), messages...)
		wantList(t, scope, search(admin, "needle", "&perPage=2&page=2&"+scope).Strs("items.#.message"), messages[2:4]...)
	}
}
