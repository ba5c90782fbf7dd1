package bots

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

const picture = "\x89PNG\r\n\x1a\n a picture"

func (w *world) lastTurn() harness.Turn {
	turns := w.model.Calls()[0].Turns
	return turns[len(turns)-1]
}

func TestAnAlbumIsOnePromptThroughAKill(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		second := w.Trap("download", 2, lost)
		room, thread := w.messenger.say(said{From: ann, Text: "Compare", Group: "7", Files: []sharedFile{
			{Name: "a.png", Content: picture}, {Name: "Größe.txt", Content: "forty-two"},
		}})
		second()
		w.restart()
		want(t, "chats", w.chats(), "Person 101: Compare")
		want(t, "images", w.lastTurn().Images, base64.StdEncoding.EncodeToString([]byte(picture)))
		if text := w.lastTurn().Text; !strings.Contains(text, "Größe.txt") || !strings.Contains(text, "forty-two") {
			t.Errorf("the model got %q", text)
		}
		if answers := w.In(room, thread); len(answers) != 1 {
			t.Errorf("the answers are %q", texts(answers))
		}
	})
}

func TestADocumentReachesTheModel(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.exchange(said{From: ann, Text: "Read", Files: []sharedFile{{Name: "a.rtf", Content: `{\rtf1 caf\'e9}`}}})
		if text := w.lastTurn().Text; !strings.Contains(text, "café") {
			t.Errorf("the model got %q", text)
		}
	})
}

func TestABadFileCostsOnlyItself(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			t.Errorf("another server was asked for %s", r.URL)
		}))
		defer elsewhere.Close()
		w.Trap("download", 1, cutOff)
		answers := w.exchange(said{From: ann, Text: "Read", Files: []sharedFile{
			{Name: "good.txt", Content: "forty-two"},
			{Name: "huge.txt", Content: "x", Size: 1 << 30},
			{Name: "my_*odd*_[1].bin", Content: "\x00\x01\x02"},
			{Name: "moved.txt", Content: elsewhere.URL},
		}})
		if len(answers) != 2 || !strings.Contains(w.lastTurn().Text, "forty-two") {
			t.Fatalf("the answers are %q", texts(answers))
		}
		for _, words := range []string{"“huge.txt” (it is larger than", "“my_*odd*_[1].bin”", "not the messenger's own"} {
			if !strings.Contains(answers[0].Text, words) {
				t.Errorf("the note %q lacks %q", answers[0].Text, words)
			}
		}
		if w.Service == "slack" {
			foreign := object{"files": []object{{"name": "a.txt", "url_private": elsewhere.URL}}}
			w.expect(said{From: bob, With: foreign}, "not the messenger's own")
		}
	})
}

func TestAStrangersFileIsNotFetched(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.expect(said{From: stranger, Files: []sharedFile{{Name: "a.png", Content: picture}}}, "This bot is private")
		if n := len(w.Calls("download")); n > 0 {
			t.Errorf("%d downloads", n)
		}
	})
}

func TestStopDropsAMessageWhoseFileIsOnItsWay(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		download := w.Trap("download", 1, slow)
		w.messenger.say(said{From: ann, Files: []sharedFile{{Name: "a.png", Content: picture}}})
		download()
		w.expect(said{From: ann, Text: "/stop"}, "Stopped.")
		w.expect(said{From: ann, Text: "Next", Files: []sharedFile{{Name: "b.txt", Content: "b"}}}, "You said")
		want(t, "chats", w.chats(), "Next")
	})
}

func TestSlackNamesAMissingScope(t *testing.T) {
	w := newWorld(t, newSlack(t))
	want(t, "missing scopes", w.status().Strs("missingScopes"), "files:read")
	w.Trap("download", 1, blocked)
	w.expect(said{From: ann, Files: []sharedFile{{Name: "a.png", Content: picture}}}, "lacks the scope files:read")
}
