package review

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestALongMessageIsFoundLikeAnyOther(t *testing.T) {
	model := harness.NewModel(t)
	model.Otherwise(func(*harness.Call) harness.Reply { return harness.Reply{Text: "Noted."} })
	server := harness.Start(t, model.Env())
	ann, bob := server.Member(), server.Member()
	wantHits := func(who *harness.Client, q string, want ...string) {
		t.Helper()
		hits := who.Get("/api/chat/search?q=" + url.QueryEscape(q)).OK().Strs(`items.#(message!="")#.message`)
		if !slices.Equal(hits, want) {
			t.Errorf("%s finds %v, want %v", q, hits, want)
		}
	}
	filler := strings.Repeat("filler ", 20_000)
	before := ann.Ask("", "An aardvark")
	long := ann.Ask(before.Session, "The aardvark "+filler+"met a zebra "+filler+"and another aardvark")
	after := ann.Ask(before.Session, "The last aardvark")

	wantHits(ann, "aardvark", after.Message, long.Message, before.Message)
	wantHits(ann, "another zeb", long.Message)
	wantHits(ann, `"met a zebra"`, long.Message)
	wantHits(ann, `"zebra aardvark"`)
	wantHits(ann, "zebra last")
	wantHits(bob, "zebra")
	if chats := ann.Get("/api/chat/sessions?q=zebra").OK().Strs("items.#.id"); !slices.Equal(chats, []string{long.Session}) {
		t.Errorf("the list finds %v", chats)
	}

	server.Superuser().Update("messages", long.Message, harness.Fields{"content": filler + "giraffe"}).OK()
	wantHits(ann, "zebra")
	wantHits(ann, "giraffe", long.Message)
	ann.Delete("sessions", long.Session).OK()
	wantHits(ann, "giraffe")
}

func TestIndexingALongMessageOutlivesAKill(t *testing.T) {
	model := harness.NewModel(t)
	model.Otherwise(func(*harness.Call) harness.Reply { return harness.Reply{Text: "Noted."} })
	server := harness.Start(t, model.Env())
	ann := server.Member()
	text := harness.Words(120_000) + " zebra"
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		_, _ = ann.Try("POST", harness.Records("messages"), harness.Fields{"content": text}) // the kill may cut it off
	}()
	// The model is called once the message has committed, which is when its parts begin to follow.
	harness.Eventually(t, "the model to be called", func() bool { return len(model.Calls()) > 0 })
	server.Kill()
	<-answered
	server.Start()
	harness.Eventually(t, "the message's last word to be found", func() bool {
		return ann.Get("/api/chat/search?q=zebra").OK().Num("items.#") == 1
	})
}
