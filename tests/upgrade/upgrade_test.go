// Package upgrade_test opens the data folders that releases have made, which are
// packed in testdata. Never make a published release's fixture again.
package upgrade_test

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// Old fixtures hold these too, so they cannot change.
const (
	manifestFile     = "manifest.json"
	fileText         = "Boil the peel for two hours."
	unfinishedPrompt = "Write at length"
)

var (
	// A fixture grows old.
	settings = h.Env{"CHATKEEP_QUICK_CHAT_TTL": "0", "CHATKEEP_APPROVAL_TIMEOUT": "876000h"}
	activity = h.Fields{"sessionKey": "slack:U1", "eventId": "e1", "role": "user", "ts": 1780000000000, "text": "When do I sow?"}
)

// manifest lies in a fixture, and says what the release that made it saw there.
type manifest struct {
	Member, AgentKey  string
	Chat, FileMessage string
	Branch            []string
	OtherBranch       h.Sent
	// Links are public addresses, each with something that it shows.
	Links map[string]string

	Unfinished           h.Sent
	Shown, Whole, Cursor string

	// Release2 is nil in the fixture of release 1.
	Release2 *release2

	// Records lists each collection as a superuser got it.
	Records map[string]json.RawMessage
}

func TestOpensTheDataOfEveryRelease(t *testing.T) {
	fixtures, _ := filepath.Glob("testdata/*.zip")
	if len(fixtures) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, path := range fixtures {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			w, gate := newWorld(t), h.NewGate(0)
			server, model, m := w.Server, w.model, w.load(path)
			model.On(unfinishedPrompt, h.Reply{Text: m.Whole, Gate: gate})
			server.Start()
			ann := server.SignIn("users", m.Member)

			m.checkRecords(t, server.Superuser())
			m.checkChat(t, ann)
			m.checkUsage(t, server)
			m.checkSecrets(t, server.Guest())

			if got := model.AwaitCall(unfinishedPrompt, 1).Partial; got != m.Shown {
				t.Errorf("the reply goes on from %q, want %q", got, m.Shown)
			}
			gate.Open()
			stream := ann.Stream(m.Unfinished.Task)
			stream.Text, stream.Cursor = m.Shown, m.Cursor
			stream.Reconnect()
			if status := stream.UntilDone(); status != "completed" || stream.Text != m.Whole || stream.Snapshots != 0 {
				t.Errorf("the reply is %s after %d snapshots, as %q", status, stream.Snapshots, stream.Text)
			}
			if m.Release2 != nil {
				w.ann = ann
				m.Release2.check(w)
			}
			server.CheckIntegrity()
		})
	}
}

func unpack(t *testing.T, path, dir string) (m manifest) {
	t.Helper()
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	description, err := fs.ReadFile(archive, manifestFile)
	if err == nil {
		err = json.Unmarshal(description, &m)
	}
	if err == nil {
		err = os.CopyFS(dir, archive)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// checkRecords wants every field of every record as it was. There may be new ones.
func (m manifest) checkRecords(t *testing.T, root *h.Client) {
	// Starting changes these: the model has a new address, and the reply a new attempt.
	changing := map[string][]string{"providers": {"url"}, m.Unfinished.Task: {"attempts", "restarts"}}
	if m.Release2 != nil {
		changing["tool_servers"], changing["webhooks"] = []string{"url"}, []string{"url"}
		// An unpacked folder is a copy, which the server takes for a restore. So a pending call asks anew.
		runs := m.Release2.Tools
		changing[runs.Pending], changing[runs.Waiting.Task] = []string{"warning", "askedAt"}, []string{"restored"}
		// The shutdown, which came after the records were listed, has saved the usage so far.
		changing[m.Unfinished.Task] = append(changing[m.Unfinished.Task], "restored", "usage")
	}
	for collection, records := range m.Records {
		for _, was := range gjson.ParseBytes(records).Array() {
			id := was.Get("id").Str
			now := root.View(collection, id).OK()
			for field, value := range was.Map() {
				skipped := slices.Contains(slices.Concat(changing[collection], changing[id], []string{"updated"}), field)
				if got, want := now.Get(field).Value(), value.Value(); !reflect.DeepEqual(got, want) && !skipped {
					t.Errorf("%s of %s %s is %v, was %v", field, collection, id, got, want)
				}
			}
		}
	}
}

// checkUsage finds the tokens of each stored reply in the ledger, once.
func (m manifest) checkUsage(t *testing.T, server *h.Server) {
	replies := gjson.GetBytes(m.Records["messages"], "#(usage.outputTokens>0)#").Array()
	if len(replies) == 0 {
		t.Error("no reply has usage")
	}
	for _, reply := range replies {
		var got int64
		err := server.DB("data.db").QueryRow(`SELECT sum(inputTokens + outputTokens) FROM usage_calls WHERE task = ?`,
			reply.Get("id").Str).Scan(&got)
		if want := reply.Get("usage.inputTokens").Int() + reply.Get("usage.outputTokens").Int(); got != want {
			t.Errorf("the ledger has %d tokens of a reply with %d: %v", got, want, err)
		}
	}
}

func (m manifest) checkChat(t *testing.T, ann *h.Client) {
	if got := ann.Transcript(m.Chat).Strs("items.#.id"); !slices.Equal(got, m.Branch) {
		t.Errorf("the branch is %v, was %v", got, m.Branch)
	}
	if got := ann.Attachment(ann.View("messages", m.FileMessage).OK().JSON); got != fileText {
		t.Errorf("the file holds %q", got)
	}
	for _, query := range []string{"seville", "苦橙"} {
		if hits := ann.Get("/api/chat/search?q=" + query).OK(); hits.Str("items.0.message") != m.OtherBranch.Task {
			t.Errorf("a search for %s finds %s", query, hits.Body)
		}
	}
	if chats := ann.Get("/api/chat/sessions?topic=jam").OK(); !slices.Equal(chats.Strs("items.#.id"), []string{m.Chat}) {
		t.Errorf("the topic finds %s", chats.Body)
	}
	ann.Update("sessions", m.Chat, h.Fields{"head": m.OtherBranch.Message}).OK()
	next := ann.Ask(m.Chat, "How many?")
	if parent := ann.View("messages", next.Message).Str("parent"); parent != m.OtherBranch.Task {
		t.Errorf("a message on the other branch follows %s", parent)
	}
}

// checkSecrets tries what was handed out, and so must keep working.
func (m manifest) checkSecrets(t *testing.T, guest *h.Client) {
	for link, want := range m.Links {
		if page := guest.Get(link).OK().Body; !strings.Contains(page, want) {
			t.Errorf("%s does not show %q", link, want)
		}
	}
	if added := guest.With("Authorization", m.AgentKey).Post("/api/chat/activity", activity).OK().Num("added"); added != 0 {
		t.Errorf("a repeated event added %d messages", added)
	}
}
