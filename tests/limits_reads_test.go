package tests

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

var (
	longText = strings.Repeat("a", 1_900_000)
	// slowFilter takes many seconds on longText, because _ stands for any character.
	slowFilter = `content~"%` + strings.Repeat("_", 3000) + `b%"`
)

// startBriefChat has a model that does not repeat a long prompt.
func startBriefChat(t *testing.T) (*h.Server, *h.Client) {
	server, model, ann := startChat(t)
	model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: "Noted"} })
	return server, ann
}

// begin sends a GET, and returns its response once the head has come. Nobody reads the body.
func begin(ctx context.Context, t *testing.T, c *h.Client, path string) <-chan *http.Response {
	request, err := c.Request(ctx, "GET", path, nil)
	if err != nil {
		t.Fatal(err)
	}
	answered := make(chan *http.Response, 1)
	go func() {
		response, _ := http.DefaultClient.Do(request) //nolint:bodyclose // the context closes it
		answered <- response
	}()
	return answered
}

func TestSlowListsHoldUpOnlyTheirCaller(t *testing.T) {
	server, ann := startBriefChat(t)
	bob := server.Member()
	ann.Ask("", longText)
	h.Equal(t, "matches of a long text", ann.List("messages", `content~"`+longText[:3000]+`b"`).Num("totalItems"), 0)

	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	var lists []<-chan *http.Response
	for range 12 {
		//nolint:bodyclose // the context closes it
		lists = append(lists, begin(ctx, t, ann, h.Records("messages")+"?filter="+url.QueryEscape(slowFilter)))
	}
	bob.Ask("", "Hello")
	h.Equal(t, "Bob's messages", bob.List("messages", `content~"hello"`).Num("totalItems") > 0, true)
	for _, list := range lists {
		h.Equal(t, "answers to Ann before Bob's", len(list), 0)
	}
	hangUp()
	h.Equal(t, "Ann's chats after she has hung up", ann.List("sessions", "").Num("totalItems"), 1)
}

func TestNoWriteWaitsForATopicsFilter(t *testing.T) {
	server, ann := startBriefChat(t)
	var topics []string
	for i := range 40 {
		filter := fmt.Sprintf(`content~'%%%sb%d%%'`, strings.Repeat("_", 2000), i)
		topics = append(topics, `messages/*?options=`+url.QueryEscape(fmt.Sprintf(`{"query":{"filter":%q}}`, filter)))
	}
	ann.Realtime(topics...)
	sent := ann.Ask("", longText) // its filters take minutes
	ann.Do("DELETE", h.Records("sessions")+"/"+sent.Session+"?unlessUsedAfter=2099-01-01T00:00:00Z", nil).Want(204)
	server.Member().Ask("", "Hello")
}

func TestATopicsFilterAndFieldsApplyToADelete(t *testing.T) {
	_, ann := startBriefChat(t)
	const options = `{"query":{"filter":"title~'keep' && pinned=true && owner.id!=''","fields":"title"}}`
	topic := "sessions/*?options=" + url.QueryEscape(options)
	realtime := ann.Realtime(topic)
	for _, title := range []string{"Other", "Keep"} {
		ann.Delete("sessions", ann.Create("sessions", h.Fields{"title": title, "pinned": true}).OK().Str("id"))
	}
	realtime.Await(topic, map[string]string{"action": "delete"})
	for _, event := range realtime.Events(topic) {
		h.Equal(t, "record", event.At("record").Raw, `{"title":"Keep"}`)
	}
}

func TestFewTopicsMayHearOfOthersWrites(t *testing.T) {
	_, ann := startBriefChat(t)
	for _, name := range []string{"sessions/*", "sessions", "sessions/someonesrecord1"} {
		var topics []string
		for i := range 51 {
			topics = append(topics, fmt.Sprintf(`%s?options={"query":{"n":"%d"}}`, name, i))
		}
		realtime := ann.Realtime(topics[:50]...)
		realtime.Subscribe(topics...).Want(429)
		realtime.Subscribe().OK()
	}
}

func TestLongMessagesMakeShortPages(t *testing.T) {
	_, ann := startBriefChat(t)
	var sent h.Sent
	for range 5 {
		sent = ann.Ask(sent.Session, longText[:1_100_000])
	}
	page := func(query string) h.Response {
		answer := ann.Get("/api/chat/sessions/" + sent.Session + "/transcript?" + query).OK()
		if len(answer.Body) > 5<<20 {
			t.Fatalf("the page for %q has %d bytes", query, len(answer.Body))
		}
		return answer
	}
	// whole follows a page's cursors both ways.
	whole := func(start h.Response) []string {
		ids := start.Strs("items.#.id")
		for older := start; older.Str("nextCursor") != ""; {
			older = page("before=" + older.Str("nextCursor"))
			ids = append(older.Strs("items.#.id"), ids...)
		}
		for newer := start; newer.Str("newerCursor") != ""; {
			newer = page("after=" + newer.Str("newerCursor"))
			ids = append(ids, newer.Strs("items.#.id")...)
		}
		return ids
	}
	ids := whole(page(""))
	h.Equal(t, "messages", len(slices.Compact(slices.Sorted(slices.Values(ids)))), 10)
	h.Equal(t, "from the first", whole(page("around="+ids[0])), ids)
	h.Equal(t, "from the middle", whole(page("around="+ids[4])), ids)
}

func TestAStalledReaderGivesWayToOneWhoWaits(t *testing.T) {
	server, ann := startBriefChat(t)
	var sent h.Sent
	for range 3 { // each < takes four bytes, so the page outgrows the socket's buffers
		sent = ann.Ask(sent.Session, strings.Repeat("<", 1_900_000))
	}
	link, err := url.Parse(ann.Post("/api/chat/sessions/"+sent.Session+"/shares", h.Fields{}).OK().Str("url"))
	if err != nil {
		t.Fatal(err)
	}
	var stalled []*http.Response
	for range 4 { // the guests' memory is enough for three
		response := <-begin(t.Context(), t, server.Guest(), link.Path) //nolint:bodyclose // the context closes it
		h.Equal(t, "status", response.StatusCode, 200)
		stalled = append(stalled, response) //nolint:bodyclose // as above
	}
	for _, response := range stalled[:3] {
		if _, err := io.Copy(io.Discard, response.Body); err != nil {
			return
		}
	}
	t.Error("the fourth reader was served, and no other was cut off")
}

func TestOnlyAWholeDownloadEndsCleanlyOverHTTP10(t *testing.T) {
	server, ann := startBriefChat(t)
	var sent h.Sent
	for range 2 { // the file outgrows the socket's buffers
		sent = ann.Ask(sent.Session, strings.Repeat("<", 1_900_000))
	}
	download := func(meanwhile func()) (string, error) {
		conn, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		const head = "GET /api/chat/sessions/%s/export?format=html HTTP/1.0\r\nAuthorization: %s\r\n\r\n"
		fmt.Fprintf(conn, head, sent.Session, ann.Token)
		if _, err := conn.Read(make([]byte, 1)); err != nil {
			t.Fatal(err)
		}
		meanwhile()
		answer, err := io.ReadAll(conn)
		return string(answer), err
	}
	if whole, err := download(func() {}); err != nil || !strings.HasSuffix(strings.TrimSpace(whole), "</html>") {
		t.Errorf("a whole download ended after %d bytes with %v", len(whole), err)
	}
	if part, err := download(func() { server.Kill() }); err == nil {
		t.Errorf("the connection ended cleanly after %d bytes", len(part))
	}
}

func TestAnExpiredLoginIsNotToldThatItsFileIsTooLarge(t *testing.T) {
	server, _, _ := startChat(t)
	form := h.Form{Files: []h.File{{Field: "files", Name: "a.txt", Data: []byte(longText[:200_000])}}}
	server.Guest().With("Authorization", "an.expired.login").Create("messages", form).Want(401)
}
