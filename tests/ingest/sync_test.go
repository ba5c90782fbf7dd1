package ingest_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestEveryKindOfLineBecomesAMessage(t *testing.T) {
	model := harness.NewModel(t)
	s := newSite(t, model.Env(), harness.Env{"CHATKEEP_TITLES": "model"})
	long := strings.Repeat("ж", 199) + "🌱 and more"
	s.write("garden", "telegram:-100.5:7",
		event{ID: "e1", Type: "user", TS: epoch, Data: fields{"text": "", "attachments": []fields{{"name": "leaf.png", "size": 9}}}},
		event{ID: "e2", Type: "tool_call", TS: epoch, Data: fields{"name": "look", "params": fields{"at": 1}, "toolUseId": "c"}},
		event{ID: "e3", Type: "tool_result", TS: epoch, Data: fields{"toolUseId": "c", "result": fields{"ok": true}}},
		said(4, "system", "Be brief."), said(5, "assistant", long))
	s.write("garden", "scratch", turns(1, 1)...)

	result := s.sync()
	harness.Equal(t, "files, chats and messages", result.Strs("[files,chats,messages]"), []string{"1", "1", "5"})
	chat := s.expect("garden", "telegram:-100.5:7", "e1 e2 e3 e4 e5")
	harness.Equal(t, "the chat", chat.Strs("[channel,externalUser,reported,owner,title,preview,lastActivity]"),
		[]string{"telegram", "-100.5:7", "true", "", "leaf.png", strings.Repeat("ж", 199) + "🌱", date(epoch + 5000)})
	messages := s.messages(chat)
	harness.Equal(t, "roles", messages.Strs("#.role"), []string{"user", "tool", "tool", "system", "assistant"})
	harness.Equal(t, "contents", messages.Strs("#.content"), []string{"", "", `{"ok":true}`, "Be brief.", long})
	harness.Equal(t, "the call", messages.Strs("1.data.[name,arguments.at,callId]"), []string{"look", "1", "c"})
	harness.Equal(t, "the agent's provider", s.admin.View("agents", chat.Str("agent")).OK().Str("provider"), "")
	harness.Equal(t, "model calls", len(model.Calls()), 0)
}

func TestNoiseIsHidden(t *testing.T) {
	s := newSite(t)
	flagged := func(e event) event { e.Data["transient"] = true; return e }
	events := []event{
		said(1, "user", "Hello"),
		said(2, "assistant", "A fragm"), said(3, "user", "Your response was cut off. Go on."),
		said(4, "assistant", "Another fragm"), flagged(said(5, "user", "Go on")),
		flagged(said(6, "assistant", "A third")),
		said(7, "assistant", "The whole answer"), said(8, "user", "I thought Your response was cut off"),
	}
	s.write("garden", ada, events[:2]...) // nothing tells yet that this is a fragment
	s.sync()
	s.expect("garden", ada, "e1 e2")

	s.write("garden", ada, events...)
	s.sync()
	s.expect("garden", ada, "e1 e7 e8")
}

func TestCompactionLosesNothing(t *testing.T) {
	s := newSite(t)
	s.write("garden", ada, turns(1, 60)...)
	s.sync()
	s.write("garden", ada, append(compacted("s1", turns(43, 62)), turns(63, 66)...)...)
	s.sync()
	chat := s.expect("garden", ada, ids(turns(1, 42)...)+" s1 "+ids(turns(43, 66)...))
	harness.Equal(t, "the count", chat.Num("messageCount"), 66)
	harness.Equal(t, "the summary", s.messages(chat).Str("42.content"), "What came before.")

	// This one shares no event with what is stored.
	s.write("garden", ada, compacted("s2", turns(101, 102))...)
	s.sync()
	s.expect("garden", ada, ids(turns(1, 42)...)+" s1 "+ids(turns(43, 66)...)+" s2 e101 e102")
}

func TestFileOrderHoldsAgainstTimesAndRepeats(t *testing.T) {
	s := newSite(t)
	events := slices.Concat(turns(5, 6), turns(5, 5))
	s.write("garden", ada, events...)
	s.sync()
	s.write("garden", ada, append(events, turns(1, 2)...)...)
	s.sync()
	s.expect("garden", ada, "e5 e6 e1 e2")
}

func TestUnchangedFilesAreNotRead(t *testing.T) {
	s := newSite(t)
	s.write("garden", ada, turns(1, 2)...)
	s.write("garden", "slack:U1", turns(1, 2)...)
	s.sync()
	s.Stop()
	s.Start()
	s.write("garden", ada, turns(3, 4)...) // of the same size
	harness.Equal(t, "read and unchanged", s.sync().Strs("[read,unchanged]"), []string{"1", "1"})
	s.expect("garden", ada, "e1 e2 e3 e4")
}

func TestATornLineIsReadOnceItIsWhole(t *testing.T) {
	s := newSite(t)
	content := "\ufeff\r\nnot json\r\n" + `{"id":"x","type":"future","ts":1}` + "\n" + harness.JSONL(turns(1, 2)...)
	s.writeRaw("garden", ada, content[:len(content)-9])
	for range 2 { // also once it is unchanged
		contains(t, s.sync().Str("warnings.0.error"), "skipped 2 of its lines; line 2")
	}
	s.expect("garden", ada, "e1")
	s.writeRaw("garden", ada, content)
	s.sync()
	s.expect("garden", ada, "e1 e2")
}

func TestTextUnderAnotherNameIsNotTakenForSilence(t *testing.T) {
	s := newSite(t)
	s.write("garden", ada, said(1, "user", ""),
		event{ID: "e2", Type: "assistant", TS: epoch, Data: fields{"content": "Hello"}},
		event{ID: "e3", Type: "user", TS: epoch, Data: fields{"attachments": []fields{{"name": "leaf.png"}}}})
	contains(t, s.sync().Str("warnings.0.error"), "skipped 1 of its lines; line 2: data.text is missing")
	s.expect("garden", ada, "e1 e3")
}

func TestBadFilesAreNamedAndStopNothingElse(t *testing.T) {
	s := newSite(t)
	s.writeRaw("a", "slack:garbage", "\x00\x01 not a transcript\n")
	s.must(os.Symlink("nowhere", s.path("a", "slack:lost")))
	s.write("a", "slack:long", said(1, "user", strings.Repeat("x ", 8<<20)), said(2, "assistant", strings.Repeat("y", 3<<20)))
	s.must(os.Symlink("loop", filepath.Join(s.folder, "agents", "loop")))
	s.write("z", ada, turns(1, 2)...)

	for range 2 { // also once they are unchanged
		result := s.admin.Sync()
		harness.Equal(t, "the failures", result.Strs("failures.#.file"), []string{
			"agents/loop/data/sessions", harness.TranscriptPath("a", "slack:garbage"),
			harness.TranscriptPath("a", "slack:long"), harness.TranscriptPath("a", "slack:lost"),
		})
		contains(t, result.Str("failures.2.error"), "line 1: it is longer than 15 MB")
	}
	s.expect("z", ada, "e1 e2")
	harness.Equal(t, "a line of megabytes", len(s.messages(s.chat("a", "slack:long")).Str("0.content")), 3<<20)
	harness.Equal(t, "the bad agent's chats", len(s.chats("a")), 1)
}

func TestAMissingSourceIsAFailureAndChatsStay(t *testing.T) {
	s := newSite(t)
	contains(t, s.sync().Str("notice"), s.folder+"/agents/")
	s.write("garden", ada, turns(1, 2)...)
	s.sync()

	s.must(os.RemoveAll(s.folder))
	contains(t, s.admin.Sync().Str("failures.0.error"), s.folder+" cannot be read")
	contains(t, s.admin.Get("/api/chat/sync").OK().Str("last.failures.0.error"), "no such file")
	s.expect("garden", ada, "e1 e2")
	if _, err := os.Stat(s.folder); err == nil {
		t.Error("the source was written to")
	}
}

func TestSettings(t *testing.T) {
	t.Parallel()
	for variable, env := range map[string]harness.Env{
		"CHATKEEP_TRANSCRIPTS":   {"CHATKEEP_TRANSCRIPTS": "gs://bucket"},
		"CHATKEEP_S3_ACCESS_KEY": {"CHATKEEP_TRANSCRIPTS": "s3://bucket/prefix"},
		"CHATKEEP_SYNC_INTERVAL": {"CHATKEEP_SYNC_INTERVAL": "-1m"},
	} {
		output, _ := harness.New(t, env).Run("serve", "--http", harness.FreeAddress(t))
		contains(t, output, variable+":")
	}
	contains(t, harness.Start(t).Owner().Post("/api/chat/sync", nil).Want(http.StatusBadRequest).Body, "CHATKEEP_TRANSCRIPTS is not set")
}

func TestSyncRunsAtStartUpAndOnATimer(t *testing.T) {
	s := newSite(t)
	for i, interval := range []string{"1h", "50ms"} {
		s.Stop()
		s.write("garden", fmt.Sprint("slack:", interval), turns(1, 2)...)
		s.Env["CHATKEEP_SYNC_INTERVAL"] = interval
		s.Start()
		harness.Eventually(t, "the first sync", func() bool { return len(s.chats("garden")) == i+1 })
	}
	s.write("garden", ada, turns(1, 2)...)
	harness.Eventually(t, "a later sync", func() bool { return len(s.chats("garden")) == 3 })
}

func TestRunsTakeTurns(t *testing.T) {
	s := newSite(t)
	s.write("garden", ada, turns(1, 1500)...)
	results := make([]harness.Response, 6)
	var callers errgroup.Group
	for i := range results {
		callers.Go(func() (err error) {
			results[i], err = s.admin.Try(http.MethodPost, "/api/chat/sync", nil)
			return err
		})
	}
	s.must(callers.Wait())
	for _, a := range results {
		for _, b := range results {
			if a.OK().Body != b.Body && a.Str("startedAt") < b.Str("finishedAt") && b.Str("startedAt") < a.Str("finishedAt") {
				t.Errorf("two runs overlap:\n%s%s", a.Body, b.Body)
			}
		}
	}
	harness.Equal(t, "the count", s.chat("garden", ada).Num("messageCount"), 1500)
}

// startLongSync returns when a run has stored some of its events. Its caller has left by then.
func (s *site) startLongSync(events int) {
	s.write("garden", ada, turns(1, events)...)
	ctx, leave := context.WithCancel(s.t.Context())
	defer leave()
	request, err := s.admin.Request(ctx, http.MethodPost, "/api/chat/sync", nil)
	s.must(err)
	go func() {
		if answer, err := http.DefaultClient.Do(request); err == nil {
			_ = answer.Body.Close()
		}
	}()
	harness.Eventually(s.t, "progress", func() bool {
		status := s.admin.Get("/api/chat/sync")
		return status.Num("running.messages")+status.Num("last.messages") > 0
	})
}

func TestARunGoesOnWhenItsCallerLeaves(t *testing.T) {
	s := newSite(t)
	s.startLongSync(3000)
	harness.Eventually(t, "the end of the run", func() bool { return s.admin.Get("/api/chat/sync").Num("last.messages") == 3000 })
}

func TestAKilledRunIsFinishedByTheNext(t *testing.T) {
	s := newSite(t)
	s.startLongSync(3000)
	s.Kill()
	s.Start()
	s.sync()
	chat := s.chat("garden", ada)
	harness.Equal(t, "the count", chat.Num("messageCount"), 3000)
	var inOrder int
	s.must(s.DB("data.db").QueryRow(`SELECT count(*) FROM messages m JOIN messages p ON p.id = m.parent
		WHERE substr(m.eventId, 2) + 0 = substr(p.eventId, 2) + 1`).Scan(&inOrder))
	harness.Equal(t, "messages that follow the event before", inOrder, 2999)
}

func TestAnAgentWithReportedChatsKeepsItsSlug(t *testing.T) {
	s := newSite(t)
	id := s.admin.Create("agents", fields{"slug": "gardn"}).OK().Str("id")
	s.admin.Update("agents", id, fields{"slug": "garden"}).OK()
	s.write("garden", ada, turns(1, 2)...)
	s.sync()

	for _, slug := range []string{"helpdesk", ""} {
		refusal := s.admin.Update("agents", id, fields{"slug": slug}).Want(http.StatusBadRequest)
		contains(t, refusal.Str("data.slug.message"), "has reported chats")
	}
	s.admin.Update("agents", id, fields{"slug": "garden", "name": "Helpdesk"}).OK()
}
