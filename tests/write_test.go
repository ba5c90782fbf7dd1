package tests

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestSendStartsAChat(t *testing.T) {
	_, _, ann := startChat(t)
	const prompt = "<b>Hello</b> {:id} 'x' 100%"
	sent := ann.Ask("", prompt)
	boot := ann.Get("/api/chat/boot?session=" + sent.Session).OK()
	h.Equal(t, "session", boot.Strs("sessions.0.[id,owner,workspace,agent,channel,head,title,preview,messageCount,userMessageCount]"), []string{
		sent.Session, ann.ID, boot.Str("workspace.id"), boot.Str("agents.0.id"), "api", sent.Task, prompt, "You said: " + prompt, "2", "1",
	})
	h.Equal(t, "transcript", boot.Strs("transcript.items.#.id"), []string{sent.Message, sent.Task})
}

func TestBadSendsLeaveNothingBehind(t *testing.T) {
	_, model, ann := startChat(t)
	for field, body := range map[string]h.Fields{
		"content":  {"content": " \n"},
		"id":       {"content": "Hello", "id": "Not an id"},
		"session":  {"content": "Hello", "session": h.NewID()},
		"replaces": {"content": "Hello", "replaces": h.NewID()},
	} {
		if res := ann.Create("messages", body).Want(400); res.Str("data."+field+".message") == "" {
			t.Errorf("the refusal does not blame %s: %s", field, res.Body)
		}
	}
	ann.Create("messages", `{"content":`).Want(400)
	ann.Create("messages", h.Fields{"content": strings.Repeat("x", 3<<20)}).Want(400)
	ann.Create("tasks", h.Fields{}).Want(400)
	h.Equal(t, "chats and calls", ann.List("sessions", "").Num("totalItems")+len(model.Calls()), 0)
}

func TestEditAndRegenerateBranch(t *testing.T) {
	_, model, ann := startChat(t)
	first := ann.Ask("", "One")
	second := ann.Ask(first.Session, "Two")
	third := ann.Ask(first.Session, "Three")

	edit := ann.Create("messages", h.Fields{"content": "Deux", "replaces": second.Message}).OK()
	ann.Wait(edit.Str("task"))
	h.Equal(t, "context of the edit", textsOf(model.AwaitCall("Deux", 1)), []string{"One", "You said: One", "Deux"})

	model.On("Deux", h.Reply{Text: "Another answer"})
	again := ann.Create("tasks", h.Fields{"prompt": edit.Str("id")}).OK().Str("id")
	wantReply(t, ann, again, "completed", "Another answer")
	h.Equal(t, "context of the new reply", textsOf(model.AwaitCall("Deux", 2)), []string{"One", "You said: One", "Deux"})

	branch := ann.Transcript(first.Session)
	h.Equal(t, "branch", branch.Strs("items.#.id"), []string{first.Message, first.Task, edit.Str("id"), again})
	h.Equal(t, "prompts", branch.Strs("items.2.siblings"), []string{second.Message, edit.Str("id")})
	h.Equal(t, "replies", branch.Strs("items.3.siblings"), []string{edit.Str("task"), again})

	switched := ann.Update("sessions", first.Session, h.Fields{"head": second.Message}).OK()
	h.Equal(t, "session", switched.Strs("[head,messageCount,userMessageCount]"), []string{third.Task, "9", "4"})

	ann.Create("tasks", h.Fields{"prompt": first.Task}).Want(400)
	ann.Create("tasks", h.Fields{"continues": first.Message}).Want(400)
	ann.Create("messages", h.Fields{"content": "x", "replaces": first.Task}).Want(400)
}

func TestEndingAReplyLeavesTheHeadAlone(t *testing.T) {
	_, model, ann := startChat(t)
	held := holdReply(model, ann, "", "Slow")
	edit := ann.Create("messages", h.Fields{"content": "Quick", "replaces": held.Message}).OK()
	wantReply(t, ann, edit.Str("task"), "completed", "You said: Quick") // another branch does not wait
	held.gate.Open()
	wantReply(t, ann, held.Task, "completed", held.text)
	h.Equal(t, "head", ann.View("sessions", held.Session).Str("head"), edit.Str("task"))
}

func TestSendsQueueBehindAReplyAndSurviveAKill(t *testing.T) {
	server, model, ann := startChat(t)
	first := holdReply(model, ann, "", "One")
	second, third := ann.Send(first.Session, "Two"), ann.Send(first.Session, "Three")
	waiting := ann.Stream(third.Task)
	waiting.Until(func() bool { return waiting.Notice != "" })
	h.Equal(t, "statuses", ann.Transcript(first.Session).Strs(`items.#(role="assistant")#.status`), []string{"running", "queued", "queued"})
	h.Equal(t, "unfinished", ann.Get("/api/chat/boot").Strs("tasks.#.id"), []string{first.Task, second.Task, third.Task})
	h.Equal(t, "assistant messages so far", ann.List("messages", `role = "assistant"`).Num("totalItems"), 0)

	server.Kill()
	server.Start()
	first.gate.Open()
	wantReply(t, ann, third.Task, "completed", "You said: Three")
	h.Equal(t, "context", textsOf(model.AwaitCall("Three", 1)), []string{"One", first.text, "Two", "You said: Two", "Three"})
}

func TestRepeatsStartNothing(t *testing.T) {
	server, model, ann := startChat(t)
	body := h.Fields{"id": h.NewID(), "content": "Hello"}
	answers := make([]h.Response, 8)
	var senders sync.WaitGroup
	for i := range answers {
		senders.Go(func() { answers[i], _ = ann.Try(http.MethodPost, h.Records("messages"), body) })
	}
	senders.Wait()
	first := answers[0].OK()
	ann.Wait(first.Str("task"))
	server.Kill()
	server.Start()
	for _, answer := range append(answers, ann.Create("messages", body)) {
		h.Equal(t, "repeat", answer.OK().Str("[id,session,task]"), first.Str("[id,session,task]"))
	}

	retake, chat := h.Fields{"id": h.NewID(), "prompt": body["id"]}, h.Fields{"id": h.NewID()}
	for range 2 {
		ann.Wait(ann.Create("tasks", retake).OK().Str("id"))
		ann.Create("sessions", chat).OK()
	}
	h.Equal(t, "calls", len(model.Calls()), 2)
	h.Equal(t, "chats", ann.List("sessions", "").Num("totalItems"), 2)

	for _, other := range []*h.Client{server.Member(), server.Owner()} {
		other.Create("messages", body).Want(400)
		other.Create("sessions", chat).Want(400)
	}
}

func TestMessagesAndTasksShareTheirIDs(t *testing.T) {
	server, model, ann := startChat(t)
	held := holdReply(model, ann, "", "Write")
	for _, user := range []*h.Client{ann, server.Member()} {
		user.Create("messages", h.Fields{"id": held.Task, "content": "Mine now"}).Want(400)
	}
	server.Superuser().Create("messages", h.Fields{"id": held.Task, "session": held.Session, "role": "assistant", "content": "x"}).Want(400)
	ann.Create("tasks", h.Fields{"id": held.Message, "prompt": held.Message}).Want(400)
	held.gate.Open()
	wantReply(t, ann, held.Task, "completed", held.text)
	ann.Create("messages", h.Fields{"id": held.Task, "content": "Mine now"}).Want(400)
}

func TestTaskLimit(t *testing.T) {
	server, model, ann := startChat(t, h.Env{"CHATKEEP_USER_TASK_LIMIT": "2"})
	held := holdReply(model, ann, "", "Write")
	queued := ann.Send(held.Session, "Then this")

	ann.Create("messages", h.Fields{"content": "Too many"}).Want(429)
	ann.Create("tasks", h.Fields{"prompt": held.Message}).Want(429)
	ann.Create("messages", h.Fields{"id": queued.Message, "session": held.Session, "content": "Then this"}).OK()
	h.Equal(t, "chats", ann.List("sessions", "").Num("totalItems"), 1)
	server.Member().Ask("", "Not my problem")

	ann.Cancel(queued.Task).OK()
	ann.Ask("", "Room again")
}

func TestRenamesDoNotRollBackTheChat(t *testing.T) {
	server, _, ann := startChat(t, h.Env{"CHATKEEP_USER_TASK_LIMIT": "0"})
	last := ann.Ask("", "First")
	path := h.Records("sessions") + "/" + last.Session

	done := make(chan struct{})
	var renamers sync.WaitGroup
	for _, renamer := range []*h.Client{ann, ann, server.Superuser()} {
		renamers.Go(func() {
			for {
				select {
				case <-done:
					return
				default:
				}
				if res, err := renamer.Try(http.MethodPatch, path, h.Fields{"title": h.NewID()}); res.Status != http.StatusOK {
					t.Errorf("a rename failed: %s, %v", res.Body, err)
					return
				}
			}
		})
	}
	for i := range 30 {
		last = ann.Send(last.Session, fmt.Sprint("Turn ", i))
	}
	ann.Wait(last.Task)
	close(done)
	renamers.Wait()

	h.Equal(t, "session", ann.Get(path).Strs("[head,messageCount,userMessageCount]"), []string{last.Task, "62", "31"})
	h.Equal(t, "branch", ann.Transcript(last.Session).Num("items.#"), 62)
}

func TestTranscriptPages(t *testing.T) {
	_, _, ann := startChat(t)
	var ids []string
	var sent h.Sent
	for i := range 5 {
		sent = ann.Ask(sent.Session, fmt.Sprint("Turn ", i))
		ids = append(ids, sent.Message, sent.Task)
	}
	page := func(query string) h.Response {
		return ann.Get("/api/chat/sessions/" + sent.Session + "/transcript?limit=3&" + query).OK()
	}

	var paged []string
	for cursor, more := "", true; more; more = cursor != "" {
		older := page("before=" + url.QueryEscape(cursor))
		paged, cursor = append(older.Strs("items.#.id"), paged...), older.Str("nextCursor")
	}
	h.Equal(t, "pages", paged, ids)
	around := page("around=" + ids[4])
	h.Equal(t, "around", around.Strs("items.#.id"), ids[3:6])
	h.Equal(t, "after", page("after="+url.QueryEscape(around.Str("newerCursor"))).Strs("items.#.id"), ids[6:9])
}

func TestRatingReplacesTheEarlierOne(t *testing.T) {
	server, _, ann := startChat(t)
	sent := ann.Ask("", "Hello")
	server.Owner().Create("feedback", h.Fields{"message": sent.Task, "rating": 1}).OK()
	ann.Create("feedback", h.Fields{"message": sent.Task, "rating": 1}).OK()
	mine := ann.Create("feedback", h.Fields{"message": sent.Task, "rating": -1, "comment": "Wrong"}).OK()
	ann.Create("feedback", h.Fields{"message": sent.Task, "rating": 5}).Want(400)

	h.Equal(t, "all ratings", server.Owner().Get(h.Records("feedback")+"?sort=source").Str("items.#.[source,rating]"), `[["admin",1],["app",-1]]`)
	h.Equal(t, "in the transcript", ann.Transcript(sent.Session).Str("items.1.feedback.comment"), "Wrong")
	ann.Delete("feedback", mine.Str("id")).OK()
	h.Equal(t, "ratings that a member sees", ann.List("feedback", "").Num("totalItems"), 0)
}

func TestArchivingAReportedChatIsSafeToRepeat(t *testing.T) {
	server, _, ann := startChat(t)
	admin := server.Admin()
	session := server.Superuser().Create("sessions", h.Fields{"owner": ann.ID, "reported": true}).OK().Str("id")
	for range 2 {
		admin.Update("sessions", session, h.Fields{"archived": true}).OK()
	}
	admin.Update("sessions", session, h.Fields{"archived": true, "title": "Mine"}).Want(403)
	ann.Update("sessions", session, h.Fields{"archived": true}).Want(403)
}
