package review

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func wantFigure(t *testing.T, admin *harness.Client, query, name, want string) {
	t.Helper()
	if got := admin.Get("/api/chat/overview?" + query).OK().Get(name).Raw; got != want {
		t.Errorf("%s: %s is %s, want %s", query, name, got, want)
	}
}

func TestRepliesCountByTheirOwnAgentAndDate(t *testing.T) {
	t.Parallel()
	h := history{harness.Start(t)}
	ann, admin := h.Member(), h.Admin()
	session := h.chat(ann, nil)
	present := ann.View("sessions", session).Str("agent")
	former := admin.Create("agents", fields{"name": "Former"}).OK().Str("id")
	reply := func(agent, date, status string, tokens, rating int) {
		id := h.add(fields{
			"session": session, "role": "assistant", "content": "Hello", "agent": agent, "status": status,
			"sentAt": date + " 12:00:00Z", "usage": fields{"inputTokens": tokens, "outputTokens": 1},
		})
		ann.Create("feedback", fields{"message": id, "rating": rating}).OK()
	}
	reply(former, "2026-03-10", "failed", 100, -1)
	reply(present, "2026-04-10", "completed", 7, 1)

	const march, april = "from=2026-03-01&to=2026-04-01", "from=2026-04-01&to=2026-05-01"
	for _, query := range []string{march, "from=2026-03-01&to=2026-05-01&agent=" + former} {
		wantFigure(t, admin, query, "ratings", fmt.Sprintf(`[{"agent":%q,"up":0,"down":1}]`, former))
		wantFigure(t, admin, query, "tokens", fmt.Sprintf(`[{"agent":%q,"input":100,"output":1}]`, former))
		wantFigure(t, admin, query, "failed", "1")
		wantFigure(t, admin, query, "days", "[]")
	}
	wantFigure(t, admin, april, "ratings", fmt.Sprintf(`[{"agent":%q,"up":1,"down":0}]`, present))
	wantFigure(t, admin, april, "tokens", fmt.Sprintf(`[{"agent":%q,"input":7,"output":1}]`, present))
	wantFigure(t, admin, april, "failed", "0")
	wantFigure(t, admin, march+"&channel=slack", "tokens", "[]")
	admin.Get("/api/chat/overview?replyAgent=" + former).Want(http.StatusBadRequest)

	for query, want := range map[string][]string{
		"replyAgent=" + former:                          {session},
		"replyAgent=" + former + "&rating=-1":           {session},
		"replyAgent=" + former + "&rating=1":            nil,
		"replyAgent=" + former + "&reply=failed":        {session},
		"replyAgent=" + present + "&reply=failed":       nil,
		"replyAgent=" + present + "&replyTo=2026-04-01": nil,
		"replyTo=2026-04-01&rating=-1&q=hello":          {session},
		"replyFrom=2026-04-01&rating=-1":                nil,
		"replyAgent=none":                               nil,
	} {
		wantChats(t, ann, query, want...)
		wantChats(t, admin, "scope=all&"+query, want...)
	}

	admin.Delete("agents", former).OK()
	wantFigure(t, admin, march, "ratings", `[{"agent":"","up":0,"down":1}]`)
	wantChats(t, admin, "scope=all&replyAgent=none&rating=-1", session)
	ann.Delete("sessions", session).OK()
	wantFigure(t, admin, march, "tokens", `[{"agent":"","input":100,"output":1}]`) // the ledger outlives both
}

func TestDaysFollowTheClocks(t *testing.T) {
	t.Parallel()
	h := history{harness.Start(t)}
	ann, admin := h.Member(), h.Admin()
	var chats []string
	for _, at := range []string{
		"2026-03-29 21:30:00Z", // 23:30 in Berlin, on a day of 23 hours
		"2026-03-29 22:30:00Z",
		"2026-09-06 03:30:00Z", // 23:30 in Santiago, which then skips midnight
		"2026-09-06 04:00:00Z",
	} {
		chats = append(chats, h.chat(ann, fields{"channel": "web"}))
		h.add(fields{"session": chats[len(chats)-1], "role": "user", "content": "Hello", "sentAt": at})
	}
	for query, want := range map[string]string{
		"from=2026-03-28T00:00:00%2B01:00&to=2026-04-01&tz=Europe/Berlin": "[[1,1],[2,1]]",
		"from=2026-03-28&to=2026-04-01&tz=Europe/Berlin":                  "[[1,1],[2,1]]",
		"from=2026-03-28T00:00:00%2B01:00&to=2026-04-01":                  "[[1,2]]",
		"from=2026-03-28T22:07:00Z&to=2026-04-01":                         "[[0,1],[1,1]]",
		"from=2026-09-05&to=2026-09-08&tz=America/Santiago":               "[[0,1],[1,1]]",
		"from=2026-09-06&to=2026-09-08&tz=America/Santiago":               "[[0,1]]",
	} {
		wantFigure(t, admin, query, "days.#.[day,chats]", want)
	}
	wantChats(t, ann, "from=2026-03-30&to=2026-03-31&tz=Europe/Berlin", chats[1])
	for _, zone := range []string{"Mars/Olympus", "Local", "../etc"} {
		refusal := admin.Get("/api/chat/overview?tz=" + zone).Want(http.StatusBadRequest)
		if !strings.Contains(refusal.Str("message"), "tz") {
			t.Errorf("%s: the error does not name the parameter: %s", zone, refusal.Body)
		}
	}
}

func TestTopicsIgnoreCaseInAnyScript(t *testing.T) {
	t.Parallel()
	h := history{harness.Start(t)}
	ann, admin := h.Member(), h.Admin()
	for _, spellings := range [][2]string{
		{"été", "ÉTÉ"}, {"оплата", "Оплата"}, {"οδος", "ΟΔΟΣ"}, {"straße", "STRAẞE"}, {"ısı", "ISI"},
	} {
		first := h.chat(ann, fields{"insights": fields{"topics": spellings[:1]}})
		second := h.chat(ann, fields{"insights": fields{"topics": []string{spellings[1], spellings[0]}}})
		for _, typed := range []string{spellings[0], spellings[1], strings.ToUpper(spellings[0])} {
			query := "topic=" + url.QueryEscape(typed)
			wantChats(t, ann, query, second, first)
			wantChats(t, admin, "scope=all&"+query, second, first)
			wantFigure(t, admin, query, "topics.#.chats", "[2]")
		}
		ann.Delete("sessions", second).OK()
		wantFigure(t, admin, "topic="+url.QueryEscape(spellings[1]), "topics.0.value", `"`+spellings[0]+`"`)
	}
}

func TestOwnerFilter(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	bob := s.Member()
	bobs := s.chat(bob, fields{"title": "Of Bob", "insights": fields{"topics": []string{"billing"}}})
	said := s.add(fields{"session": bobs, "role": "user", "content": "invoice", "sentAt": "2026-03-05 12:00:00Z"})

	for _, more := range []string{"", "&scope=all", "&q=invoice", "&topic=billing"} {
		wantChats(t, s.admin, "owner="+bob.ID+more, bobs)
	}
	wantChats(t, bob, "owner="+bob.ID, bobs)
	hits := search(s.admin, "invoice", "&owner="+bob.ID)
	wantList(t, "hits", hits.Strs("items.#.message"), said)
	wantList(t, "names", hits.Strs("items.#.ownerName"), bob.Email)
	tool := s.add(fields{"session": bobs, "role": "tool", "content": "Invoices: 2", "sentAt": "2026-03-05 13:00:00Z"})
	for q, want := range map[string][]string{"invo": {tool, said}, "invoice ": {said}, "voice": nil, "2 invo": {tool}} {
		wantList(t, q, search(s.admin, q, "&owner="+bob.ID).Strs("items.#.message"), want...)
	}
	wantFigure(t, s.admin, "from=2026-03-01&to=2026-03-08&owner="+bob.ID, "days.#.day", "[4]")
	wantFigure(t, s.admin, "from=2026-03-01&to=2026-03-08&owner="+bob.ID, "tokens", "[]")

	feed := fields{"name": "Bob", "filter": "owner=" + bob.ID}
	address, err := url.Parse(s.admin.Post("/api/chat/feeds", feed).OK().Str("urls.json"))
	if err != nil {
		t.Fatal(err)
	}
	wantList(t, "the feed", s.Guest().Get(address.Path).OK().Strs("items.#.title"), "Of Bob")

	s.ann.Get("/api/chat/sessions?owner=" + bob.ID).Want(http.StatusForbidden)
	s.ann.Get("/api/chat/search?q=invoice&owner=" + bob.ID).Want(http.StatusForbidden)
	s.ann.Post("/api/chat/feeds", feed).Want(http.StatusForbidden)
}
