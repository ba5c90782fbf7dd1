// Package inprocess_test runs the real app and database inside the test's process. That lets
// it set the clock, act between two steps, and call what no route leads to.
package inprocess_test

import (
	"os"
	"testing"
	"testing/fstest"
	"time"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/config"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/hooks"
)

// world has no runner, so its tasks stay as the test leaves them.
type world struct {
	*testing.T
	*app.App
	ann access.Actor
}

func newWorld(t *testing.T, ttl time.Duration) world {
	return newWorldWith(t, config.Config{QuickChatTTL: ttl})
}

func newWorldWith(t *testing.T, settings config.Config) world {
	args := os.Args
	defer func() { os.Args = args }()
	os.Args = []string{"chatkeep", "superuser", "--dir", t.TempDir()}

	w := world{T: t, App: app.New(settings)}
	hooks.Bind(w.App, fstest.MapFS{})
	w.must(w.Bootstrap())
	t.Cleanup(func() { w.must(w.ClearBootstrap()) })
	w.must(agent.KeepOneDefault(w.App, ""))

	user, err := records.New[access.User](w.App)
	w.must(err)
	user.SetEmail("ann@example.com")
	user.SetPassword("correct horse")
	w.must(w.Save(user))
	w.ann = user.Actor()
	return w
}

func (w world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) send(session string) (task string) {
	message, err := w.Chats.Send(w.ann, chat.Prompt{Session: session, Content: "Hello"})
	w.must(err)
	return message.Task()
}
