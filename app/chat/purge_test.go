package chat_test

import (
	"sync"
	"testing"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/chat/chattest"
	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestPurgeDeletesATaskThatHasNoMessage(t *testing.T) {
	db := chattest.New(t)
	sent, err := db.Chats.Send(db.AddUser(access.Member).Actor(), chat.Prompt{Content: "Hello"})
	db.Must(err)
	db.Must(db.Chats.FailTaskWithoutMessage(sent.Task(), "secret"))
	session, err := db.Chats.Session(access.Server, sent.Session())
	db.Must(err)
	db.Must(db.Chats.DeleteSession(session))
	db.Must(db.Chats.Transact(func(tx *chat.Store) error { return tx.MarkDeleted(sent.Session()) }))

	var purging sync.WaitGroup
	purging.Go(func() { db.Chats.Purge(t.Context()) })
	t.Cleanup(purging.Wait)
	harness.Eventually(t, "the task to be purged", func() bool {
		left, err := db.App.CountRecords(chat.Tasks)
		return err == nil && left == 0
	})
}
