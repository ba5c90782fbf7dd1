package chat_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pocketbase/pocketbase/tools/filesystem"
	"pgregory.net/rapid"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/chat/chattest"
	"github.com/chatkeep/chatkeep/app/problem"
)

func faultyField(err error) string {
	if invalid, ok := errors.AsType[*problem.InvalidError](err); ok {
		return invalid.Field
	}
	return ""
}

func TestAdmit(t *testing.T) {
	db := chattest.New(t)
	ann, admin := db.AddUser(access.Member).Actor(), db.AddUser(access.Admin).Actor()
	first := db.Ask(ann, chat.Prompt{Content: "Hello"}, "Hi")
	more := chat.Prompt{Session: first.Session(), Content: "More"}
	again := chat.TaskRequest{Prompt: first.Id}
	both := func(actor access.Actor) []error {
		_, sendErr := db.Chats.Send(actor, more)
		_, startErr := db.Chats.StartTask(actor, again)
		return []error{sendErr, startErr}
	}

	for _, err := range both(admin) {
		if _, forbidden := errors.AsType[problem.ForbiddenError](err); !forbidden {
			t.Errorf("in someone else's chat: %v", err)
		}
	}

	other := db.AddAgent("http://127.0.0.1:2/v1")
	db.Must(db.Chats.DetachAgent(db.Agent.Id))
	for _, err := range both(ann) {
		if faultyField(err) != "agent" {
			t.Errorf("in a chat without an agent: %v", err)
		}
	}

	again.Agent = other.Slug()
	for range chattest.TaskLimit {
		task, err := db.Chats.StartTask(ann, again)
		db.Must(err)
		if task.Agent() != other.Id || task.Provider() != other.Provider() {
			t.Fatalf("the task went to %s at %s", task.Agent(), task.Provider())
		}
	}
	for _, err := range both(ann) {
		if !errors.Is(err, chat.ErrTaskLimit) {
			t.Errorf("past the limit: %v", err)
		}
	}
}

func TestOnlyASavedMessageKeepsItsFiles(t *testing.T) {
	db := chattest.New(t)
	ann, bob := db.AddUser(access.Member).Actor(), db.AddUser(access.Member).Actor()
	send := func(actor access.Actor, session, text string) (*chat.Message, error) {
		file, err := filesystem.NewFileFromBytes([]byte(text), "notes.txt")
		db.Must(err)
		return db.Chats.Send(actor, chat.Prompt{ID: "aaaaaaaaaaaaaaa", Session: session, Files: []*filesystem.File{file}})
	}

	if _, err := send(ann, "nosuchchat00000", "refused"); faultyField(err) != "session" {
		t.Errorf("in a missing chat: %v", err)
	}
	first, err := send(ann, "", "kept")
	db.Must(err)
	repeated, err := send(ann, "", "repeated")
	db.Must(err)
	if _, err := send(bob, "", "someone else's"); faultyField(err) != "id" {
		t.Errorf("under a taken id: %v", err)
	}

	attachments, err := db.Chats.Attachments(repeated)
	db.Must(err)
	text, err := db.Chats.AttachmentText(attachments[0])
	db.Must(err)
	var stored []string
	db.Must(filepath.WalkDir(db.App.DataDir(), func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".txt") {
			stored = append(stored, filepath.Base(path))
		}
		return err
	}))
	if text != "kept" || !slices.Equal(stored, first.Files()) {
		t.Errorf("the message has %q, and storage holds %v", text, stored)
	}
}

func TestTheTranscriptIsThePathToTheLastSend(t *testing.T) {
	db := chattest.New(t)
	ann := db.AddUser(access.Member).Actor()
	rapid.Check(t, func(t *rapid.T) {
		session, err := db.Chats.StartSession(ann, nil)
		db.Must(err)
		paths := map[string][]string{session.Id: nil}
		parents := []string{session.Id}
		var want []string
		sends := rapid.IntRange(1, 4).Draw(t, "sends")
		for range sends {
			parent := rapid.SampledFrom(parents).Draw(t, "parent")
			sent := db.Ask(ann, chat.Prompt{Session: session.Id, Parent: parent, Content: "Hello"}, "Hi")
			want = append(slices.Clone(paths[parent]), sent.Id, sent.Task())
			paths[sent.Task()], parents = want, append(parents, sent.Task())
		}

		var got []string
		window := chat.Window{Limit: rapid.IntRange(1, 5).Draw(t, "limit")}
		for {
			page, err := db.Chats.Transcript(ann, session.Id, window)
			db.Must(err)
			for _, item := range slices.Backward(page.Items) {
				got = slices.Insert(got, 0, item.Id)
			}
			if page.Session.MessageCount() != 2*sends {
				t.Fatalf("the chat counts %d messages after %d turns", page.Session.MessageCount(), sends)
			}
			if page.NextCursor == "" {
				break
			}
			window.Before = page.NextCursor
		}
		if !slices.Equal(got, want) {
			t.Fatalf("the branch is %v, want %v", got, want)
		}
	})
}

func TestATaskEndsOnce(t *testing.T) {
	db := chattest.New(t)
	ann := db.AddUser(access.Member).Actor()
	sent := db.Ask(ann, chat.Prompt{Content: "  A first\nquestion "}, "The answer")

	err := db.Chats.EndTask(sent.Task(), chat.Ending{Status: chat.Failed, Fill: func(*chat.Message) {}})
	if !errors.Is(err, problem.ErrNotFound) {
		t.Errorf("the second end: %v", err)
	}
	session, err := db.Chats.Session(ann, sent.Session())
	db.Must(err)
	got := []string{session.Title(), session.Preview(), session.Head()}
	if want := []string{"A first question", "The answer", sent.Task()}; !slices.Equal(got, want) {
		t.Errorf("the chat has %q, want %q", got, want)
	}
}
