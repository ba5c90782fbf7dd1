package upgrade_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

var release = flag.String("release", "", "make the fixture of this release, such as v1.2.0")

// TestMakeFixture is the generator behind make fixture.
func TestMakeFixture(t *testing.T) {
	if *release == "" {
		t.Skip("make fixture VERSION=v1.2.0 runs this")
	}
	if !strings.HasPrefix(*release, "v") {
		t.Fatalf("%q is no release; say make fixture VERSION=v1.2.0", *release)
	}
	w := newWorld(t)
	w.Start()
	w.ann = w.Member()
	server, model, ann := w.Server, w.model, w.ann

	m := manifest{Member: ann.Email, Records: map[string]json.RawMessage{}}
	m.converse(model, ann)
	m.publish(server, ann)
	m.Release2 = makeRelease2(w)
	m.connect(server, model, ann)
	m.leaveUnfinished(model, ann)

	root := server.Superuser()
	for _, name := range root.Get("/api/collections?filter=system=false&perPage=200").OK().Strs("items.#.name") {
		records := root.List(name, "").OK().At("items")
		if records.Num("#") == 0 {
			t.Fatalf("the generator must put something into %s", name)
		}
		m.Records[name] = json.RawMessage(records.Raw)
	}
	server.Stop()
	if t.Failed() {
		return
	}
	pack(t, server.Dir, m, filepath.Join("testdata", *release+".zip"))
}

// converse makes a chat with a file, two branches and a rating, and a quick chat.
func (m *manifest) converse(model *h.Model, ann *h.Client) {
	ann.Create("workspaces", h.Fields{"name": "Kitchen", "instructions": "Use grams."}).OK()
	model.On("Which oranges?", h.Reply{Text: "Seville oranges, 苦橙 🍊", Reasoning: "The bitter ones."})
	first := ann.Attach("", "Read my recipe", "recipe.txt", fileText)
	ann.Wait(first.Str("task"))
	m.Chat, m.FileMessage = first.Str("session"), first.Str("id")

	replaced := ann.Ask(m.Chat, "Which oranges?")
	ann.Create("feedback", h.Fields{"message": replaced.Task, "rating": 1, "comment": "Right"}).OK()
	edit := ann.Create("messages", h.Fields{"session": m.Chat, "content": "Which lemons?", "replaces": replaced.Message}).OK()
	ann.Wait(edit.Str("task"))
	m.Branch, m.OtherBranch = ann.Transcript(m.Chat).Strs("items.#.id"), replaced

	ann.Ask(ann.Create("sessions", h.Fields{"quick": true}).OK().Str("id"), "What time is it?")
}

func (m *manifest) publish(server *h.Server, ann *h.Client) {
	m.Links = map[string]string{}
	share := ann.Post("/api/chat/sessions/"+m.Chat+"/shares", nil).OK().Str("url")
	m.Links[strings.TrimPrefix(share, server.URL)] = "Which lemons?"
	feed := ann.Post("/api/chat/feeds", h.Fields{"name": "Everything"}).OK().Str("urls.atom")
	m.Links[strings.TrimPrefix(feed, server.URL)] = "Read my recipe"
}

// connect brings in an outside agent and a bot, and has insights written.
func (m *manifest) connect(server *h.Server, model *h.Model, ann *h.Client) {
	owner := server.Owner()
	agent := owner.AgentKey(owner.Create("agents", h.Fields{"slug": "garden", "name": "Garden"}).OK().Str("id"))
	agent.Post("/api/chat/activity", activity).OK()
	m.AgentKey = agent.Token

	token := "123456:" + strings.Repeat("x", 35)
	owner.Create("bots", h.Fields{"service": "telegram", "token": token, "url": model.URL, "paused": true}).OK()
	server.Superuser().Create("bot_people", h.Fields{"service": "telegram", "externalId": "42", "allowed": true, "user": ann.ID}).OK()

	model.Otherwise(func(*h.Call) h.Reply {
		return h.Reply{Text: `{"summary":"A recipe.","topics":["jam"],"sentiment":"positive","resolved":true,"language":"en"}`}
	})
	owner.Post("/api/chat/sessions/"+m.Chat+"/summarize", nil).OK()
}

func (m *manifest) leaveUnfinished(model *h.Model, ann *h.Client) {
	m.Whole = h.Words(40)
	m.Shown = h.FirstTokens(m.Whole, 20)
	model.On(unfinishedPrompt, h.Reply{Text: m.Whole, Gate: h.NewGate(20)})
	m.Unfinished = ann.Send("", unfinishedPrompt)
	stream := ann.Stream(m.Unfinished.Task)
	stream.UntilText(m.Shown)
	m.Cursor = stream.Cursor
}

func pack(t *testing.T, dir string, m manifest, path string) {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	description, err := json.MarshalIndent(m, "", "  ")
	err = errors.Join(err, os.WriteFile(filepath.Join(dir, manifestFile), description, 0o600), archive.AddFS(os.DirFS(dir)), archive.Close())
	if err == nil {
		err = os.WriteFile(path, packed.Bytes(), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}
