package tests

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestHundredRepliesSurviveThreeKills(t *testing.T) {
	server, model, ann := startChat(t, h.Env{"CHATKEEP_USER_TASK_LIMIT": "0"})
	const replies, tokens = 100, 400
	gate := h.NewGate(0)
	answer := func(prompt string) string { return prompt + " " + h.Words(tokens) }
	model.Otherwise(func(c *h.Call) h.Reply {
		return h.Reply{Text: answer(c.Prompt), Gate: gate, Pace: 5 * time.Millisecond}
	})

	sent, streams := make([]h.Sent, replies), make([]*h.Stream, replies)
	for i := range replies {
		sent[i] = ann.Send("", fmt.Sprint("prompt", i))
		streams[i] = ann.Stream(sent[i].Task)
	}
	for round := 1; round <= 3; round++ {
		// The kill comes while tokens flow. The gate only keeps replies from finishing first.
		gate.Allow(round * 130)
		var readers sync.WaitGroup
		for _, stream := range streams[1:] {
			readers.Go(func() {
				for err := error(nil); err == nil; {
					_, err = stream.Read()
				}
			})
		}
		streams[0].Until(func() bool { return len(h.Tokens(streams[0].Text)) > round*130-100 })
		server.Kill()
		readers.Wait()

		// With the model silent, whatever the server has now can only be what it saved.
		gate.Allow(0)
		server.Start()
		for i, stream := range streams {
			if saved := ann.Status(sent[i].Task).Str("response"); !strings.HasPrefix(saved, stream.Text) {
				t.Fatalf("kill %d: reply %d showed %q but saved %q", round, i, stream.Text, saved)
			}
			stream.Reconnect()
		}
	}

	gate.Open()
	for i, stream := range streams {
		text := answer(fmt.Sprint("prompt", i))
		h.Equal(t, "status", stream.UntilDone(), "completed")
		h.Equal(t, "streamed text", stream.Text, text)
		h.Equal(t, "snapshots", stream.Snapshots, 1)
		wantReply(t, ann, sent[i].Task, "completed", text)
	}
	h.Equal(t, "assistant messages", ann.List("messages", `role = "assistant"`).Num("totalItems"), replies)
	h.Equal(t, "chats of two messages", ann.List("sessions", "messageCount = 2").Num("totalItems"), replies)
}

func TestRestartInMidReply(t *testing.T) {
	for name, c := range map[string]struct {
		end           func(*h.Server)
		env           h.Env
		resumingTurns int
	}{
		"SIGTERM":   {(*h.Server).Stop, nil, 3},
		"SIGKILL":   {(*h.Server).Kill, h.Env{"CHATKEEP_DURABILITY": "power"}, 3},
		"prefill":   {(*h.Server).Kill, h.Env{"CHATKEEP_MODEL_CONTINUE": "prefill"}, 2},
		"anthropic": {(*h.Server).Kill, h.Env{"CHATKEEP_MODEL_API": "anthropic"}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			server, model, ann := startChat(t, c.env)
			text, gate := h.Words(500), h.NewGate(200)
			shown := h.FirstTokens(text, 200)
			model.On("Write", h.Reply{Text: text, Reasoning: "Let me think", Gate: gate})
			sent := ann.Send("", "Write")
			stream := ann.Stream(sent.Task)
			stream.UntilText(shown)

			c.end(server)
			if event, err := stream.Read(); err == nil || errors.Is(err, io.EOF) {
				t.Fatalf("the stream must break, not end: got %s, %v", event.Raw, err)
			}
			server.Start()
			h.Equal(t, "transcript", ann.Transcript(sent.Session).Strs("items.#.content"), []string{"Write", shown})
			resuming := model.AwaitCall("Write", 2)
			h.Equal(t, "text given to the model", resuming.Partial, shown)
			h.Equal(t, "turns", len(resuming.Turns), c.resumingTurns)

			gate.Open()
			stream.Reconnect()
			stream.UntilDone()
			h.Equal(t, "stream", []any{stream.Text, stream.Reasoning, stream.Snapshots}, []any{text, "Let me think", 1})
			message := wantReply(t, ann, sent.Task, "completed", text)
			h.Equal(t, "seams", message.Str("resumedAt"), fmt.Sprintf("[%d]", utf8.RuneCountInString(shown)))

			ann.Ask(sent.Session, "Next")
			h.Equal(t, "next context", textsOf(model.AwaitCall("Next", 1)), []string{"Write", text, "Next"})
		})
	}
}

func TestRestartWithContinuationOffKeepsTheText(t *testing.T) {
	server, model, ann := startChat(t, h.Env{"CHATKEEP_MODEL_CONTINUE": "off"})
	held := holdReply(model, ann, "", "Write")
	queued := ann.Send(held.Session, "Then this")
	server.Kill()
	server.Start()
	wantReply(t, ann, held.Task, "interrupted", held.shown)
	wantReply(t, ann, queued.Task, "completed", "You said: Then this")
	h.Equal(t, "calls", len(model.CallsFor("Write")), 1)
}

func TestSixthRestartInterrupts(t *testing.T) {
	server, model, ann := startChat(t)
	held := holdReply(model, ann, "", "Write")
	for call := 1; call <= 6; call++ {
		model.AwaitCall("Write", call)
		server.Kill()
		server.Start()
	}
	wantReply(t, ann, held.Task, "interrupted", held.shown)
}

func TestFailingJournalShowsNothingUnsaved(t *testing.T) {
	server, model, ann := startChat(t)
	held := holdReply(model, ann, "", "Write")
	topic := "chat/tasks/" + held.Task
	realtime := ann.Realtime(topic)

	release := blockWrites(t, server.DB("journal.db"))
	held.gate.Allow(30)
	held.stream.Until(func() bool { return strings.Contains(held.stream.Notice, "cannot save") })
	realtime.Await(topic, map[string]string{"type": "notice"})
	late := ann.Stream(held.Task)
	late.UntilText(held.shown)
	for where, text := range map[string]string{
		"stream": held.stream.Text, "topic": realtime.Shown(topic).Text,
		"status": ann.Status(held.Task).Str("response"), "transcript": ann.Transcript(held.Session).Str("items.1.content"),
	} {
		h.Equal(t, "text in the "+where, text, held.shown)
	}

	release()
	held.stream.UntilText(h.FirstTokens(held.text, 30))
	h.Equal(t, "calls", len(model.Calls()), 1)
	server.Kill()
	server.Start()
	h.Equal(t, "saved text", ann.Status(held.Task).Str("response"), held.stream.Text)
	held.gate.Open()
	wantReply(t, ann, held.Task, "completed", held.text)
}

func TestKillBetweenTheLastTokenAndTheMessage(t *testing.T) {
	server, model, ann := startChat(t)
	held := holdReply(model, ann, "", "Write")
	journal := server.DB("journal.db")

	release := blockWrites(t, server.DB("data.db"))
	held.gate.Open()
	held.stream.UntilText(held.text)
	h.Eventually(t, "the model to finish", model.AwaitCall("Write", 1).Ended)
	server.Kill()
	release()
	if countRows(t, journal, "entries WHERE task = ?", held.Task) == 0 {
		t.Fatal("the journal was pruned before the message was saved")
	}

	server.Start()
	wantReply(t, ann, held.Task, "completed", held.text)
	h.Equal(t, "messages", ann.View("sessions", held.Session).Num("messageCount"), 2)
	h.Eventually(t, "the journal to be pruned", func() bool { return countRows(t, journal, "entries") == 0 })
}

func TestStartDropsJournalRowsOfEndedAndMissingTasks(t *testing.T) {
	server, model, ann := startChat(t)
	ended := ann.Ask("", "Hello")
	held := holdReply(model, ann, "", "Write")
	server.Kill()
	journal := server.DB("journal.db")
	execSQL(t, journal, "INSERT INTO entries (task, kind, data) VALUES (?, 1, 'stale'), (?, 1, 'stale')", ended.Task, h.NewID())

	server.Start()
	h.Eventually(t, "stale rows to go", func() bool { return countRows(t, journal, "entries WHERE task != ?", held.Task) == 0 })
	wantReply(t, ann, ended.Task, "completed", "You said: Hello")
	server.Kill()
	server.Start()
	h.Equal(t, "unfinished text", ann.Status(held.Task).Str("response"), held.shown)
}

func TestContinueRecoversItsOpening(t *testing.T) {
	server, model, ann := startChat(t)
	held := holdReply(model, ann, "", "Write")
	ann.Cancel(held.Task).OK()
	task := ann.Create("tasks", h.Fields{"continues": held.Task}).OK().Str("id")

	for _, tokens := range []int{20, 30} { // before and after it has text of its own
		held.gate.Allow(tokens)
		ann.Stream(task).UntilText(h.FirstTokens(held.text, tokens))
		server.Kill()
		server.Start()
		h.Equal(t, "saved text", ann.Status(task).Str("response"), h.FirstTokens(held.text, tokens))
	}
	held.gate.Open()
	wantReply(t, ann, task, "completed", held.text)
	wantReply(t, ann, held.Task, "cancelled", held.shown)
}

func TestGuideSurvivesAKill(t *testing.T) {
	t.Parallel()
	server := h.Start(t)
	ann := server.Owner()
	const question = "Which providers and presets are there?"
	killed := ann.Send("", question)
	stream := ann.Stream(killed.Task)
	stream.Until(func() bool { return len(stream.Text) > 100 })
	server.Kill()
	server.Start()

	whole := ann.Wait(ann.Send("", question).Task).Str("response")
	for _, part := range []string{"not a language model", "CHATKEEP_MODEL_URL", "## Providers and presets"} {
		if !strings.Contains(whole, part) {
			t.Errorf("the guide does not say %q: %s", part, whole)
		}
	}
	stream.Reconnect()
	stream.UntilDone()
	h.Equal(t, "stream", []any{stream.Text, stream.Snapshots}, []any{whole, 1})
	h.Equal(t, "seams", wantReply(t, ann, killed.Task, "completed", whole).Num("resumedAt.#"), 1)
}

func TestRestoredBackupRevivesAReply(t *testing.T) {
	server, model, ann := startChat(t)
	root := server.Superuser()
	held := holdReply(model, ann, "", "Write")
	root.Post("/api/backups", h.Fields{"name": "mid-reply.zip"}).OK()
	held.gate.Open()
	held.stream.UntilDone()
	later := ann.Ask(held.Session, "After the backup")
	journal := server.DB("journal.db")
	h.Eventually(t, "the journal to be pruned", func() bool { return countRows(t, journal, "entries") == 0 })

	// The model starts afresh under the same id, in other words, so the old cursor points into other text.
	other := strings.ReplaceAll(held.text, "word", "WORD")
	model.On("Write", h.Reply{Text: other})
	root.Post("/api/backups/mid-reply.zip/restore", nil).OK()
	h.Equal(t, "text given to the model", model.AwaitCall("Write", 2).Partial, "")
	wantReply(t, ann, held.Task, "completed", other)
	ann.View("messages", later.Message).Want(404)

	stream := ann.Stream(held.Task)
	stream.Shown, stream.Cursor = h.Shown{Text: held.text}, held.stream.Cursor
	stream.Reconnect()
	stream.UntilDone()
	h.Equal(t, "stream", []any{stream.Text, stream.Snapshots}, []any{other, 1})
}
