//go:build services

package services_test

import (
	"strings"
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// Litestream keeps a read open on both databases, so Chatkeep cannot empty their logs by itself.
func TestDeletedTextIsErasedBesideLitestream(t *testing.T) {
	t.Parallel()
	endpoint, model := startSeaweed(t).proxy.URL, harness.NewModel(t)
	node := harness.Start(t, model.Env())
	runInBackground(t, litestream(t, node, endpoint, "replicate"))
	ann := node.Member()
	awaitReplica := func(session string) (replica *harness.Server) {
		harness.Eventually(t, "the replica to catch up", func() bool {
			replica = harness.New(t)
			restore(t, replica, endpoint)
			const query = "SELECT id FROM sessions WHERE id = ?"
			return replica.DB("data.db").QueryRowContext(t.Context(), query, session).Scan(new(string)) == nil
		})
		return replica
	}
	deleteAChat := func() {
		secret := harness.NewID()
		chat := ann.Ask("", strings.Repeat("Remember x"+secret+". ", 500)).Session
		awaitReplica(chat)
		ann.Delete("sessions", chat).OK()
		start := time.Now()
		node.AwaitErased(secret)
		t.Log("erased after", time.Since(start).Round(time.Second))
	}

	deleteAChat() // on an idle server
	model.On("Write", harness.Reply{Text: harness.Words(20_000), Pace: 10 * time.Millisecond})
	ann.Send("", "Write")
	deleteAChat()
	awaitReplica(ann.Ask("", "Afterwards").Session).CheckIntegrity()
}
