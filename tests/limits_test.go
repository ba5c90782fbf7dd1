package tests

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func wantMention(t *testing.T, text, words string) {
	t.Helper()
	if !strings.Contains(text, words) {
		t.Fatalf("%.300q does not mention %q", text, words)
	}
}

func TestSizeLimitsOfAMessage(t *testing.T) {
	_, model, ann := startChat(t)
	model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: "Noted"} })
	const textLimit, imageLimit, fileLimit = 2 << 20, 10 << 20, 100 << 20
	const image, pdf = "GIF89a", "%PDF-"
	files := func(n int, start string, size int) h.Form {
		file := h.File{Field: "files", Name: "notes", Data: bytes.Repeat([]byte("a"), size)}
		copy(file.Data, start)
		return h.Form{Files: slices.Repeat([]h.File{file}, n)}
	}
	for _, c := range []struct {
		within, beyond any
		cause          string
	}{
		{h.Fields{"content": strings.Repeat("a", textLimit)}, h.Fields{"content": strings.Repeat("a", textLimit+1)}, "2 MB"},
		{files(1, image, imageLimit), files(1, image, imageLimit+1), "10 MB"},
		{files(1, pdf, fileLimit), files(1, pdf, fileLimit+1), "100 MB"},
		{files(10, "", 1), files(11, "", 1), "10 files"},
	} {
		ann.Create("messages", c.within).OK()
		wantMention(t, ann.Create("messages", c.beyond).Want(http.StatusBadRequest).Str("message"), c.cause)
	}
}

func TestOversizedRequestIsRefusedBeforeItIsRead(t *testing.T) {
	_, _, ann := startChat(t)
	for path, size := range map[string]int64{"/api/ai-sdk": 33 << 20, h.Records("sessions"): 34 << 20, h.Records("messages"): 152 << 20} {
		request, err := ann.Request(t.Context(), http.MethodPost, path, "{}")
		if err != nil {
			t.Fatal(err)
		}
		never, _ := io.Pipe()
		defer never.Close()
		request.Body, request.ContentLength = never, size
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		h.Equal(t, path, response.StatusCode, http.StatusRequestEntityTooLarge)
	}
}

func TestEndlessReplyIsCutAtItsLimit(t *testing.T) {
	_, model, ann := startChat(t)
	chunk := " " + strings.Repeat("a", 50_000)
	text := strings.Repeat(chunk, 200)
	model.On("Go", h.Reply{Text: text})
	task := ann.Ask("", "Go").Task
	message := ann.View("messages", task)
	h.Equal(t, "finish reason", message.Str("finishReason"), "length")
	if got := message.Str("content"); len(got) < 4<<20 || len(got) >= 4<<20+len(chunk) || !strings.HasPrefix(text, got) {
		t.Fatalf("the reply has %d bytes", len(got))
	}
}

func TestStreamLimitLeavesOtherRequestsAlone(t *testing.T) {
	_, model, ann := startChat(t, h.Env{"CHATKEEP_STREAM_LIMIT": "2"})
	held := holdReply(model, ann, "", "Count")
	watcher := ann.Realtime("chat/me")

	task := "/api/chat/tasks/" + held.Task
	for _, path := range []string{task + "/stream", task + "/status?wait=5", "/api/realtime"} {
		wantMention(t, ann.Get(path).Want(http.StatusServiceUnavailable).Str("message"), "open streams")
	}
	h.Equal(t, "text so far", ann.Status(held.Task).Str("response"), held.shown)
	watcher.Close()
	h.Eventually(t, "a place to come free", func() bool { return ann.Get(task+"/status?wait=0").Status == http.StatusOK })
}

func TestGuessingAPasswordIsSlowed(t *testing.T) {
	server, _, ann := startChat(t)
	signIn := func(email, password string) int {
		return server.Guest().Post("/api/collections/users/auth-with-password", h.Fields{"identity": email, "password": password}).Status
	}
	for range 10 {
		h.Equal(t, "a wrong guess", signIn(ann.Email, "a wrong guess"), http.StatusBadRequest)
	}
	h.Equal(t, "one guess too many", signIn(ann.Email, h.Password), http.StatusTooManyRequests)
	h.Equal(t, "someone else at that address", signIn(h.OwnerEmail, h.Password), http.StatusOK)

	var checked atomic.Int64
	var guessers sync.WaitGroup
	for range 40 {
		guessers.Go(func() {
			if signIn(h.OwnerEmail, "a wrong guess") != http.StatusTooManyRequests {
				checked.Add(1)
			}
		})
	}
	guessers.Wait()
	h.Equal(t, "guesses checked of many at once", checked.Load(), 10)
}

func TestRevokedLoginEndsAQuietTopic(t *testing.T) {
	server, model, ann := startChat(t)
	topic := "chat/tasks/" + holdReply(model, ann, "", "Count").Task
	realtime := ann.Realtime(topic)
	realtime.Await(topic, map[string]string{"type": "snapshot"})
	server.Owner().Update("users", ann.ID, h.Fields{"password": "another password", "passwordConfirm": "another password"}).OK()
	h.Eventually(t, "the server to hang up", realtime.Ended)
}

func TestRevokedLoginOrLostRoleEndsItsStreams(t *testing.T) {
	server, model, ann := startChat(t)
	held := holdReply(model, ann, "", "Count")
	demoted, deleted := server.Admin(), server.Admin()
	streams := []*h.Stream{held.stream, demoted.Stream(held.Task), deleted.Stream(held.Task)}

	owner := server.Owner()
	owner.Update("users", ann.ID, h.Fields{"password": "another password", "passwordConfirm": "another password"}).OK()
	owner.Update("users", demoted.ID, h.Fields{"role": "member"}).OK()
	owner.Delete("users", deleted.ID).OK()
	held.gate.Open()
	owner.Wait(held.Task)

	for i, stream := range streams {
		var err error
		for err == nil {
			_, err = stream.Read()
		}
		if !errors.Is(err, io.ErrUnexpectedEOF) || !strings.HasPrefix(held.shown, stream.Text) {
			t.Errorf("stream %d ended with %v after %q", i, err, stream.Text)
		}
	}
}

func TestRevokedLoginGetsNoTextFromAWait(t *testing.T) {
	server, model, ann := startChat(t, h.Env{"CHATKEEP_STREAM_LIMIT": "2"})
	held := holdReply(model, ann, "", "Count")
	owner, status := server.Owner(), "/api/chat/tasks/"+held.Task+"/status?wait="
	answered := make(chan h.Response, 1)
	go func() {
		res := h.Response{Status: http.StatusServiceUnavailable}
		for res.Status == http.StatusServiceUnavailable {
			res, _ = ann.Try(http.MethodGet, status+"60", nil)
		}
		answered <- res
	}()
	h.Eventually(t, "the wait to take the last place", func() bool { return owner.Get(status+"0").Status == http.StatusServiceUnavailable })

	owner.Update("users", ann.ID, h.Fields{"password": "another password", "passwordConfirm": "another password"}).OK()
	held.gate.Open()
	h.Equal(t, "answer", (<-answered).Status, http.StatusUnauthorized)
}
