// Package ingest_test checks, against the built binary, how outside agents' chats come in.
package ingest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/tests/harness"
)

type (
	event  = harness.AgentEvent
	fields = harness.Fields
)

const (
	epoch    = 1_780_000_000_000
	activity = "/api/chat/activity"
	ada      = "bridle:ada"
	adaThen  = "bridle:ada.2026-07-01T09-30-00-000Z.archived"
)

// site is a server that syncs a folder when it is asked to.
type site struct {
	*harness.Server
	admin  *harness.Client
	folder string
	t      *testing.T
	writes int
}

func newSite(t *testing.T, envs ...harness.Env) *site {
	t.Parallel()
	folder := t.TempDir()
	server := harness.Start(t, append([]harness.Env{{"CHATKEEP_TRANSCRIPTS": folder, "CHATKEEP_SYNC_INTERVAL": "0"}}, envs...)...)
	return &site{Server: server, admin: server.Owner(), folder: folder, t: t}
}

func (s *site) path(agent, key string) string {
	return filepath.Join(s.folder, harness.TranscriptPath(agent, key))
}

func (s *site) write(agent, key string, events ...event) {
	s.writeRaw(agent, key, harness.JSONL(events...))
}

func (s *site) writeRaw(agent, key, content string) {
	s.t.Helper()
	path := s.path(agent, key)
	s.must(os.MkdirAll(filepath.Dir(path), 0o750))
	s.must(os.WriteFile(path, []byte(content), 0o600))
	s.writes++ // a file system's clock can be coarser than these writes
	s.must(os.Chtimes(path, time.Time{}, time.Unix(int64(s.writes), 0)))
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// sync expects no failures.
func (s *site) sync() harness.Response {
	s.t.Helper()
	result := s.admin.Sync()
	if result.Num("failures.#") > 0 {
		s.t.Fatalf("the sync failed: %s", result.Body)
	}
	return result
}

// reporter creates an agent, and returns a client with its key.
func (s *site) reporter(slug string) *harness.Client {
	return s.admin.AgentKey(s.admin.Create("agents", fields{"slug": slug}).OK().Str("id"))
}

// signal reports events of the chat ada.
func signal(agent *harness.Client, events ...event) {
	for _, e := range events {
		agent.Post(activity, e.Signal(ada)).OK()
	}
}

func (s *site) chats(agent string) []harness.JSON {
	var chats []harness.JSON
	for _, item := range s.admin.List("sessions", fmt.Sprintf("agent.slug = %q", agent)).OK().Get("items").Array() {
		chats = append(chats, harness.JSON{Result: item})
	}
	return chats
}

func (s *site) chat(agent, key string) harness.JSON {
	s.t.Helper()
	found := s.admin.List("sessions", fmt.Sprintf("agent.slug = %q && sessionKey = %q", agent, key)).OK()
	if found.Num("items.#") != 1 {
		s.t.Fatalf("%s has %d chats named %s", agent, found.Num("items.#"), key)
	}
	return found.At("items.0")
}

// messages are a chat's newest 200, tool messages included.
func (s *site) messages(chat harness.JSON) harness.JSON {
	return s.admin.Get("/api/chat/sessions/" + chat.Str("id") + "/transcript?tools=true&limit=200").OK().At("items")
}

// expect checks a chat's events in order, and that its counts and its stored messages agree with them.
func (s *site) expect(agent, key, ids string) harness.JSON {
	s.t.Helper()
	chat := s.chat(agent, key)
	messages := s.messages(chat)
	harness.Equal(s.t, "the events of "+key, strings.Join(messages.Strs("#.eventId"), " "), ids)
	users, replies := messages.Num(`#(role=="user")#|#`), messages.Num(`#(role=="assistant")#|#`)
	harness.Equal(s.t, "the counts", []int{chat.Num("messageCount"), chat.Num("userMessageCount")}, []int{users + replies, users})
	harness.Equal(s.t, "the stored messages", s.admin.List("messages", fmt.Sprintf("session = %q", chat.Str("id"))).Num("totalItems"), messages.Num("#"))
	return chat
}

// said is event number n, at second n.
func said(n int, kind, text string) event {
	return event{ID: fmt.Sprint("e", n), Type: kind, TS: epoch + int64(n)*1000, Data: fields{"text": text}}
}

// turns are the events from one number to another: a user's at odd numbers, and answers between.
func turns(from, to int) (events []event) {
	for n := from; n <= to; n++ {
		events = append(events, said(n, []string{"assistant", "user"}[n%2], fmt.Sprint("turn ", n)))
	}
	return events
}

func ids(events ...event) string {
	list := make([]string, len(events))
	for i, e := range events {
		list[i] = e.ID
	}
	return strings.Join(list, " ")
}

// compacted puts a summary, written just after the last of the events, before them.
func compacted(id string, kept []event) []event {
	text := "[ARCHIVED CONTEXT — older turns]\nWhat came before.\n[END ARCHIVED CONTEXT]"
	return append([]event{{ID: id, Type: "summary", TS: kept[len(kept)-1].TS + 1, Data: fields{"text": text}}}, kept...)
}

func date(ts int64) string { return time.UnixMilli(ts).UTC().Format(types.DefaultDateLayout) }

func contains(t testing.TB, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Errorf("%q is missing from %s", part, got)
	}
}
