package sharing

import (
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestALinkShowsTheNamedBranchUnderATitleThatLeaksNothing(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.NewModel(t).Env())
	ann := server.Member()
	for _, c := range []struct{ first, edited, secret string }{
		{"a trip to Lisbon", "a trip to Oslo", "Lisbon"},
		{"我想去里斯本旅行", "我想去奥陆旅行", "里斯本"},
		{strings.Repeat("so ", 16) + "hunter2hunter2hunter2", strings.Repeat("so ", 16), "hunter2"},
	} {
		first := ann.Ask("", c.first)
		ann.Wait(ann.Create("messages", fields{"replaces": first.Message, "content": c.edited}).OK().Str("task"))
		page := func(body fields) string {
			return open(server, ann.Post(linksOf(first.Session), body).OK().Str("url")).OK().Body
		}
		byDefault := page(fields{}) + ann.Get(linksOf(first.Session)+"/preview").OK().Body
		if strings.Contains(byDefault, c.secret) {
			t.Errorf("%q was edited out, but is shown", c.secret)
		}
		shown := page(fields{"head": first.Task, "title": " Mine "})
		if !strings.Contains(shown, "You said: "+c.first) || !strings.Contains(shown, "<title>Mine</title>") {
			t.Errorf("the first branch shows:\n%s", shown)
		}
	}
}

func TestAPreviewEndsAtTheLastFinishedMessage(t *testing.T) {
	t.Parallel()
	model := harness.NewModel(t)
	model.On("pending", harness.Reply{Text: "not yet done", Gate: harness.NewGate(1)})
	server := harness.Start(t, model.Env())
	ann := server.Member()
	session := ann.Ask("", "hello").Session
	pending := ann.Send(session, "pending")

	preview := ann.Get(linksOf(session) + "/preview?head=" + pending.Task).OK()
	if preview.Str("head") != pending.Message || preview.Num("messages") != 3 ||
		!slices.Equal(preview.Strs("items.#.excerpt"), []string{"hello", "You said: hello", "pending"}) {
		t.Errorf("the preview is %s", preview.Body)
	}
	server.Member().Get(linksOf(session) + "/preview").Want(http.StatusNotFound)
	ann.Post(linksOf(session), fields{"head": "nosuchmessage00"}).Want(http.StatusBadRequest)
	ann.Post(linksOf(session), fields{"title": strings.Repeat("x", 1001)}).Want(http.StatusBadRequest)
}

func TestCreatingALinkOrAFeedIsSafeToRepeat(t *testing.T) {
	t.Parallel()
	const id = "abcdefghij12345"
	server := harness.Start(t, harness.NewModel(t).Env())
	ann, bob := server.Member(), server.Member()
	session := ann.Ask("", "hello").Session
	for route, name := range map[string]string{linksOf(session): "title", feeds: "name"} {
		first := ann.Post(route, fields{"id": id, name: "One"}).OK()
		ann.Ask(session, "meanwhile")
		again := ann.Post(route, fields{"id": id, name: "One"}).OK()
		if !reflect.DeepEqual(again.Value(), first.Value()) || first.Str("id") != id {
			t.Errorf("%s is repeated as %s", first.Body, again.Body)
		}
		ann.Post(route, fields{"id": id, name: "Another"}).Want(http.StatusBadRequest)
		ann.Post(route, fields{"id": "short", name: "One"}).Want(http.StatusBadRequest)
		if n := ann.Get(route).Num("items.#"); n != 1 {
			t.Errorf("%s has %d items", route, n)
		}
	}
	bob.Post(feeds, fields{"id": id, "name": "One"}).Want(http.StatusBadRequest)
	bob.Post(linksOf(bob.Ask("", "his").Session), fields{"id": id, "title": "One"}).Want(http.StatusBadRequest)
}

func TestCostlyMarkdownIsSharedWholeAsPlainText(t *testing.T) {
	t.Parallel()
	model := harness.NewModel(t)
	costly := strings.Repeat("- ", 4000) + "a" + strings.Repeat("\n", 8000) + "b"
	model.On("go", harness.Reply{Text: costly})
	server := harness.Start(t, model.Env())
	ann := server.Member()
	page := open(server, ann.Post(linksOf(ann.Ask("", "go").Session), nil).OK().Str("url")).OK().Body
	if len(page) > 2*len(costly) || !strings.Contains(page, strings.TrimSuffix(costly, "b")) {
		t.Errorf("the page has %d bytes, or lacks the text", len(page))
	}
}
