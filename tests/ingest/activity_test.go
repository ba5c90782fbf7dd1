package ingest_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestAPreviewStandsInUntilSync(t *testing.T) {
	s := newSite(t)
	agent, watcher := s.reporter("garden"), s.admin.Realtime("chat/all")
	watcher.Await("chat/all", map[string]string{"action": "heartbeat"})
	whole := strings.Repeat("word ", 100) + "zucchini"
	events := []event{said(1, "user", "Hi"), {ID: "e2", Type: "tool_call", TS: epoch + 2000, Data: fields{"name": "look"}}, said(3, "assistant", whole)}
	signal(agent, events[0], events[2])
	watcher.Await("chat/all", map[string]string{"collection": "sessions", "record.messageCount": "2"})
	preview := s.messages(s.expect("garden", ada, "e1 e3")).At("1")
	harness.Equal(t, "the preview", preview.Strs("[content,provisional]"), []string{whole[:200], "true"})

	s.write("garden", ada, events...)
	s.sync()
	signal(agent, events[2])
	message := s.messages(s.expect("garden", ada, "e1 e2 e3")).At("2")
	harness.Equal(t, "the message", message.Strs("[id,content,provisional]"), []string{preview.Str("id"), whole, "false"})
	harness.Equal(t, "hits past the preview", s.admin.Get("/api/chat/search?scope=all&q=zucchini").OK().Strs("items.#.message"), []string{preview.Str("id")})
	watcher.Await("chat/all", map[string]string{"record.id": preview.Str("id"), "record.content": whole})
}

func TestRepeatedAndLateSignalsChangeNothingElse(t *testing.T) {
	s := newSite(t)
	agent, e := s.reporter("garden"), turns(1, 3)
	answer := agent.Post(activity, []fields{e[1].Signal(ada), e[2].Signal(ada), e[1].Signal(ada), e[0].Signal(ada)}).OK()
	harness.Equal(t, "added", answer.Num("added"), 3)
	chat := s.expect("garden", ada, "e1 e2 e3")
	harness.Equal(t, "the row", chat.Strs("[title,preview,lastActivity,channel]"), []string{"turn 1", "turn 3", date(e[2].TS), "web"})
}

func TestAPreviewCutThroughAnEmoji(t *testing.T) {
	s := newSite(t)
	agent := s.reporter("garden")
	const start = `{"sessionKey":"slack:U1","eventId":"e1","role":"user","ts":1780000000000,`
	agent.Post(activity, start+`"preview":"Grow \ud83c"}`).OK()
	harness.Equal(t, "the preview", s.messages(s.chat("garden", "slack:U1")).Str("0.content"), "Grow ")
	agent.Post(activity, start+`"text":"Grow 🌱"}`).OK()
	harness.Equal(t, "the text", s.messages(s.chat("garden", "slack:U1")).Str("0.content"), "Grow 🌱")
}

func TestNoiseThatSignalsBroughtGoesAndStaysAway(t *testing.T) {
	s := newSite(t)
	agent := s.reporter("garden")
	events := []event{said(1, "user", "Hi"), said(2, "assistant", "Hel"), said(3, "user", "Your response was cut off."), said(4, "assistant", "Hello")}
	signal(agent, events...)
	s.expect("garden", ada, "e1 e2 e4")
	s.write("garden", ada, events...)
	s.sync()
	signal(agent, events...)
	s.expect("garden", ada, "e1 e4")
}

func TestKeys(t *testing.T) {
	s := newSite(t)
	old, other := s.reporter("garden"), s.reporter("library")
	agent, body := s.admin.AgentKey(old.ID), turns(1, 1)[0].Signal(ada)
	old.Post(activity, body).Want(http.StatusUnauthorized)
	s.Guest().Post(activity, body).Want(http.StatusUnauthorized)
	s.admin.Post(activity, body).Want(http.StatusUnauthorized)
	agent.Get("/api/chat/sessions").Want(http.StatusUnauthorized)

	body["agent"], body["agentId"] = other.ID, "library"
	agent.Post(activity, body).OK()
	harness.Equal(t, "each agent's chats", []int{len(s.chats("garden")), len(s.chats("library"))}, []int{1, 0})

	member := s.Member()
	member.Post("/api/chat/agents/"+agent.ID+"/key", nil).Want(http.StatusForbidden)
	member.Get("/api/chat/agents/keys").Want(http.StatusForbidden)
	s.admin.Post("/api/chat/agents/nosuchagent0000/key", nil).Want(http.StatusNotFound)

	var inClear int
	s.must(s.DB("data.db").QueryRow(`SELECT count(*) FROM agent_keys WHERE instr(?, hash)`, agent.Token).Scan(&inClear))
	harness.Equal(t, "keys stored as they are", inClear, 0)

	s.admin.Do(http.MethodDelete, "/api/chat/agents/"+agent.ID+"/key", nil).OK()
	agent.Post(activity, body).Want(http.StatusUnauthorized)
	harness.Equal(t, "the keys left", s.admin.Get("/api/chat/agents/keys").Strs("items.#.agent"), []string{other.ID})
	s.admin.Delete("agents", other.ID).OK()
	other.Post(activity, body).Want(http.StatusUnauthorized)
}

func TestBadSignalsAreRefusedWithTheCause(t *testing.T) {
	s := newSite(t)
	agent, good := s.reporter("garden"), turns(1, 1)[0]
	with := func(field string, value any) []fields {
		bad := good.Signal(ada)
		bad[field] = value
		return []fields{good.Signal(ada), bad}
	}
	for cause, body := range map[string]any{
		"2: sessionKey must be":    with("sessionKey", "nocolon"),
		"2: role must be":          with("role", "tool"),
		"2: an event needs an id":  with("eventId", ""),
		"2: text or preview":       with("preview", nil),
		"2: ts must be":            with("ts", 1e18),
		"looks like seconds":       with("ts", epoch/1000),
		"/1/ts has the wrong type": with("ts", "today"),
		"not valid JSON":           `{"sessionKey":`,
		"at most 1000 signals":     slices.Repeat([]fields{good.Signal(ada)}, 1001),
	} {
		contains(t, agent.Post(activity, body).Want(http.StatusBadRequest).Str("message"), cause)
	}
	harness.Equal(t, "chats", len(s.chats("garden")), 0)
}

func TestWebAndBridleAreOneChannel(t *testing.T) {
	s := newSite(t)
	agent, e := s.reporter("garden"), turns(1, 5)
	agent.Post(activity, e[0].Signal("web:ada")).OK()
	s.write("garden", ada, e[:3]...)
	s.sync()
	signal(agent, e[3])
	harness.Equal(t, "the chats", len(s.chats("garden")), 1)
	chat := s.expect("garden", "web:ada", "e1 e2 e3 e4")

	s.admin.Delete("sessions", chat.Str("id")).OK()
	s.write("garden", ada, e...)
	s.sync()
	s.expect("garden", ada, "e5")
}
