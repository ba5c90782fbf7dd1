// Package privacy_test checks who can read whose chats, what the audit log says of that, and how long chats are kept.
package privacy_test

import (
	"archive/zip"
	"io"
	"net/url"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// Each kind of chat has a word of its own in every part of it.
const (
	annsWord     = "aardvark"
	adminsWord   = "bumblebee"
	visitorsWord = "chinchilla"
	nobodysWord  = "dromedary"
)

// filledChat has a file, a tool call, a rating and insights.
type filledChat struct {
	h.Sent
	word, owner, file, call, rating string
}

type world struct {
	t                               *testing.T
	server                          *h.Server
	model                           *h.Model
	root, owner, admin, ann, client *h.Client
	anns, admins, visitors, nobodys filledChat
}

func newWorld(t *testing.T) *world {
	model := h.NewModel(t)
	server := h.Start(t, model.Env(), h.Env{"CHATKEEP_OUTBOUND_ALLOW": "127.0.0.1/32", "CHATKEEP_DURABILITY": "process"})
	w := &world{
		t: t, server: server, model: model,
		root: server.Superuser(), owner: server.Owner(), admin: server.Admin(), ann: server.Member(),
	}
	server.AddTools(h.NewToolServer(t), "never")
	w.client = w.admin.Key(h.Fields{"visitors": true}).Visitor("customer")

	w.anns = w.fillChat(w.ann, "", annsWord)
	w.admins = w.fillChat(w.admin, "", adminsWord)
	w.visitors = w.fillChat(w.client, "", visitorsWord)
	ownerless := w.root.Create("sessions", h.Fields{"channel": "telegram"}).OK().Str("id")
	w.nobodys = w.fillChat(w.root, ownerless, nobodysWord)
	return w
}

func (w *world) fillChat(user *h.Client, session, word string) filledChat {
	w.model.Run(word, h.Use("lab__read", `{"about":"`+word+`"}`), h.Reply{Text: "All about " + word})
	c := filledChat{Sent: user.Ask(session, word), word: word}
	c.call = user.List("tool_calls", `task = "`+c.Task+`"`).OK().Str("items.0.id")
	c.rating = user.Create("feedback", h.Fields{"message": c.Task, "rating": -1, "comment": word}).OK().Str("id")
	attached := user.Attach(c.Session, "See this", "note.txt", word)
	user.Wait(attached.Str("task"))
	c.file = "/api/files/messages/" + attached.Str("id") + "/" + attached.Str("files.0")
	insights := h.Fields{"topics": []string{word}, "sentiment": "negative", "resolved": false}
	c.owner = w.root.Update("sessions", c.Session, h.Fields{"summary": "Summed up " + word, "insights": insights}).
		OK().Str("owner")
	return c
}

func (w *world) restart(name, value string) {
	w.server.Kill()
	w.server.Env[name] = value
	w.server.Start()
}

// path is one way to a chat's word.
type path struct {
	// action is what the audit log calls it.
	action string
	url    string
}

// pathsTo lists the addresses at which a reader who may do so finds a chat's word.
func pathsTo(c filledChat) []path {
	const read, list, search = "sessions.read", "sessions.list", "sessions.search"
	chat, task := "/api/chat/sessions/"+c.Session, "/api/chat/tasks/"+c.Task
	filtered := func(collection, filter string) string {
		return h.Records(collection) + "?skipTotal=true&filter=" + url.QueryEscape(filter)
	}
	paths := []path{
		{read, chat + "/transcript"},
		{read, "/api/chat/boot?session=" + c.Session},
		{read, task + "/status"},
		{read, task + "/stream"},
		{read, c.file + "?token="},
		{read, h.Records("sessions") + "/" + c.Session},
		{read, h.Records("messages") + "/" + c.Task},
		{read, h.Records("tool_calls") + "/" + c.call},
		{read, h.Records("feedback") + "/" + c.rating},
		{read, filtered("messages", `content ~ "`+c.word+`"`)},
		{read, filtered("tool_calls", `session = "`+c.Session+`"`)},
		{read, filtered("feedback", `comment ~ "`+c.word+`"`) + "&expand=author"},
		{"sessions.export", chat + "/export?format=json"},
		{list, h.Records("sessions") + "?expand=owner,workspace"},
		{list, "/api/chat/sessions?scope=all"},
		{list, "/api/chat/sessions?scope=all&rating=-1"},
		{list, "/api/chat/sessions?scope=all&sentiment=negative&topic=" + c.word},
		{list, "/api/chat/overview"},
		{search, "/api/chat/sessions?scope=all&q=" + c.word},
		{search, "/api/chat/search?scope=all&q=" + c.word},
		{search, "/api/chat/search?scope=all&q=summed"},
	}
	if c.owner != "" {
		paths = append(paths,
			path{list, "/api/chat/sessions?owner=" + c.owner},
			path{list, "/api/chat/overview?owner=" + c.owner},
			path{search, "/api/chat/search?q=" + c.word + "&owner=" + c.owner})
	}
	return paths
}

func (w *world) fetch(reader *h.Client, p path) h.Response {
	w.t.Helper()
	if strings.HasSuffix(p.url, "?token=") {
		return w.server.Guest().Get(p.url + reader.Post("/api/files/token", nil).OK().Str("token"))
	}
	res := reader.Get(p.url)
	if res.Status >= 500 {
		w.t.Errorf("%s answered %s", p.url, res.Body)
	}
	return res
}

// feed returns the path of a new feed.
func (w *world) feed(owner *h.Client, filter string) string {
	feed := owner.Post("/api/chat/feeds", h.Fields{"name": "Feed", "filter": filter}).OK()
	return strings.TrimPrefix(feed.Str("urls.json"), w.server.URL)
}

func unzipped(t *testing.T, res h.Response) string {
	t.Helper()
	archive, err := zip.NewReader(strings.NewReader(res.OK().Body), int64(len(res.Body)))
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, file := range archive.File {
		content, err := file.Open()
		if err == nil {
			_, err = io.Copy(&text, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return text.String()
}

func wantWords(t *testing.T, what, text string, want ...string) {
	t.Helper()
	var found []string
	for _, word := range []string{annsWord, adminsWord, visitorsWord, nobodysWord} {
		if strings.Contains(text, word) {
			found = append(found, word)
		}
	}
	h.Equal(t, what, found, want)
}
