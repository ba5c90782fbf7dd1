package replies

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chatkeep/chatkeep/bench/measure"
	"github.com/chatkeep/chatkeep/tests/harness"
)

// senders can have 4,000 replies under way together, at the default limit for each user.
const senders = 200

// release1 is where `make bench` puts the binary of that release.
const release1 = "../../.tools/release1/chatkeep"

// chatkeep is a server with default settings, whose users take turns to send.
type chatkeep struct {
	server *harness.Server
	users  []*harness.Client
	sends  atomic.Int64
	owners sync.Map // task → its user
	// chats, if there are any, has an empty one for each user. Otherwise a send starts its chat.
	chats []string
}

func enterChatkeep(b *testing.B, m *model) contestant { return startChatkeep(b, m, "", nil) }

func enterRelease1(b *testing.B, m *model) contestant {
	if _, err := os.Stat(release1); err != nil {
		b.Fatal("run `make .tools/release1/chatkeep` first: ", err)
	}
	return startChatkeep(b, m, measure.Must(filepath.Abs(release1)), nil)
}

// enterChatkeepUntitled spares each new chat the second call to the model, which no peer makes.
func enterChatkeepUntitled(b *testing.B, m *model) contestant {
	return startChatkeep(b, m, "", harness.Env{"CHATKEEP_TITLES": "prompt"})
}

// enterChatkeepUnsynced does not wait for the disk, as release 1 did not.
func enterChatkeepUnsynced(b *testing.B, m *model) contestant {
	return startChatkeep(b, m, "", harness.Env{"CHATKEEP_DURABILITY": "process"})
}

func enterChatkeepWithChats(b *testing.B, m *model) contestant {
	c := startChatkeep(b, m, "", nil)
	for _, user := range c.users {
		c.chats = append(c.chats, user.Create("sessions", harness.Fields{"title": "Open"}).OK().Str("id"))
	}
	return c
}

func startChatkeep(b *testing.B, m *model, binary string, settings harness.Env) *chatkeep {
	defaults := harness.Env{"CHATKEEP_MODEL_URL": m.url, "CHATKEEP_MODEL": "scripted", "CHATKEEP_TITLES": ""}
	c := &chatkeep{server: harness.New(b, defaults, settings)}
	c.server.Binary = binary
	c.server.Start()
	c.users = c.members("sender", senders)
	return c
}

// members creates users quickly, by making their passwords cheap to hash.
func (c *chatkeep) members(name string, n int) (users []*harness.Client) {
	root := c.server.Superuser()
	fields := root.Get("/api/collections/users").OK().At("fields").Value().([]any)
	for _, field := range fields {
		if field := field.(harness.Fields); field["name"] == "password" {
			field["cost"] = 4
		}
	}
	root.Do("PATCH", "/api/collections/users", harness.Fields{"fields": fields}).OK()
	for i := range n {
		user := root.Create("users", harness.Fields{
			"email": fmt.Sprintf("%s%d@example.com", name, i), "password": harness.Password, "passwordConfirm": harness.Password,
		}).OK()
		client := c.server.Guest()
		client.Token = root.Post("/api/collections/users/impersonate/"+user.Str("id"), nil).OK().Str("token")
		users = append(users, client)
	}
	return users
}

func (c *chatkeep) send(ctx context.Context, prompt string) (task string, err error) {
	turn := int(c.sends.Add(1)) % len(c.users)
	user, fields := c.users[turn], harness.Fields{"content": prompt}
	if c.chats != nil {
		fields["session"] = c.chats[turn]
	}
	answer, err := fetch(user.Request(ctx, http.MethodPost, harness.Records("messages"), fields))
	if err != nil {
		return "", err
	}
	defer answer.Close()
	var message struct {
		Task string `json:"task"`
	}
	err = json.UnmarshalRead(answer, &message)
	c.owners.Store(message.Task, user)
	return message.Task, err
}

func (c *chatkeep) ownerOf(task string) *harness.Client {
	user, _ := c.owners.Load(task)
	return user.(*harness.Client)
}

func (c *chatkeep) begin(ctx context.Context, prompt string) (string, io.ReadCloser, error) {
	task, err := c.send(ctx, prompt)
	if err != nil {
		return "", nil, err
	}
	stream, err := c.again(ctx, task)
	return task, stream, err
}

func (c *chatkeep) again(ctx context.Context, task string) (io.ReadCloser, error) {
	if task == "" {
		return nil, errors.New("the send was not answered")
	}
	return fetch(c.ownerOf(task).Request(ctx, http.MethodGet, "/api/chat/tasks/"+task+"/stream", nil))
}

func (c *chatkeep) pids() []int { return []int{c.server.PID()} }
func (c *chatkeep) kill()       { c.server.Kill() }
func (c *chatkeep) start()      { c.server.Start() }
