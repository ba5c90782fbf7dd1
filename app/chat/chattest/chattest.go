// Package chattest gives unit tests a real, migrated database with a chat.Store on it.
// No hook is bound and no runner runs, so a task stays as the test leaves it.
package chattest

import (
	"testing"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/sqlite"
	"github.com/chatkeep/chatkeep/app/writequeue"
	_ "github.com/chatkeep/chatkeep/migrations" // registers them
)

// TaskLimit is how many unfinished tasks a user of the test's store may have.
const TaskLimit = 5

// DB is a database that is deleted when its test ends. Its methods end the test when they fail.
type DB struct {
	App   core.App
	Chats *chat.Store
	// Agent is the default agent. Nothing answers at its provider's address.
	Agent *agent.Agent

	t testing.TB
}

// New returns a database with one agent and no users.
func New(t testing.TB) *DB {
	app := core.NewBaseApp(core.BaseAppConfig{
		DataDir:   t.TempDir(),
		DBConnect: func(path string) (*dbx.DB, error) { return sqlite.Open(path, false) },
	})
	options := chat.Options{TaskLimit: TaskLimit, Writes: new(writequeue.Queue)}
	db := &DB{App: app, Chats: chat.NewStore(app, options), t: t}
	db.Must(app.Bootstrap())
	sqlite.ShareCommits(app.NonconcurrentDB().(*dbx.DB))
	t.Cleanup(func() { db.Must(app.ClearBootstrap()) })
	db.Must(app.RunAppMigrations())
	db.Agent = db.AddAgent("http://127.0.0.1:1/v1")
	return db
}

// Must ends the test if err is not nil.
func (db *DB) Must(err error) {
	db.t.Helper()
	if err != nil {
		db.t.Fatal(err)
	}
}

// AddAgent adds an agent with a provider of its own at url.
func (db *DB) AddAgent(url string) *agent.Agent {
	db.t.Helper()
	provider, err := records.New[agent.Provider](db.App)
	db.Must(err)
	provider.SetName("Test")
	provider.SetURL(url)
	db.Must(agent.PrepareProvider(provider))
	db.Must(db.App.Save(provider))

	added, err := records.New[agent.Agent](db.App)
	db.Must(err)
	added.SetProvider(provider.Id)
	added.SetModel("test")
	db.Must(agent.Prepare(db.App, added))
	db.Must(db.App.Save(added))
	return added
}

// AddUser adds a user with this role, and their first workspace.
func (db *DB) AddUser(role string) *access.User {
	db.t.Helper()
	user, err := records.New[access.User](db.App)
	db.Must(err)
	user.SetEmail(core.GenerateDefaultRandomId() + "@example.com")
	user.SetRandomPassword()
	user.SetRole(role)
	db.Must(db.App.Save(user))
	db.Must(db.Chats.AddFirstWorkspace(user.Id))
	return user
}

// Ask sends a prompt and completes its task with the reply. It returns the user's message.
func (db *DB) Ask(actor access.Actor, prompt chat.Prompt, reply string) *chat.Message {
	db.t.Helper()
	message, err := db.Chats.Send(actor, prompt)
	db.Must(err)
	db.Must(db.Chats.EndTask(message.Task(), chat.Ending{
		Status: chat.Completed,
		Fill:   func(m *chat.Message) { m.SetContent(reply) },
	}))
	return message
}
