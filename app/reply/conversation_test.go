package reply

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/chat/chattest"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/model"
)

// testChat is a new chat, whose tasks stay as the test leaves them.
type testChat struct {
	*chattest.DB
	user    access.Actor
	session string
}

func (c *testChat) send(text string) *chat.Message {
	message, err := c.Chats.Send(c.user, chat.Prompt{Session: c.session, Content: text})
	c.Must(err)
	c.session = message.Session()
	return message
}

// addTurn adds a message with its answer. With no answer, its reply has failed.
func (c *testChat) addTurn(text, answer string) *chat.Message {
	message := c.send(text)
	end := chat.Ending{Status: chat.Completed, Fill: func(m *chat.Message) { m.SetContent(answer) }}
	if answer == "" {
		end.Status = chat.Failed
	}
	c.Must(c.Chats.EndTask(message.Task(), end))
	return message
}

// ask adds a message, and returns the task that is to answer it.
func (c *testChat) ask(text string) *task {
	record, err := c.Chats.Task(c.user, c.send(text).Task())
	c.Must(err)
	session, err := c.Chats.Brief(c.session)
	c.Must(err)
	return &task{runner: &Runner{chats: c.Chats}, record: record, session: session, log: &journal.Log{}}
}

func textsOf(request model.Request) (texts []string) {
	for _, message := range request.Messages {
		texts = append(texts, fmt.Sprintf("%s: %.10s", message.Role, message.Text))
	}
	return texts
}

func TestBuildingAConversation(t *testing.T) {
	db := chattest.New(t)
	user := db.AddUser(access.Member).Actor()
	long := strings.Repeat("é", 300) // and as many tokens

	t.Run("the whole branch, with speakers taking turns", func(t *testing.T) {
		c := &testChat{DB: db, user: user}
		c.addTurn("One", "1")
		c.addTurn("Two", "")
		built, err := c.ask("Three").buildConversation(&agent.Client{Instructions: "Count."}, smallRequestBytes)
		if err != nil {
			t.Fatal(err)
		}
		request := built.request("")
		want := []string{"user: One", "assistant: 1", "user: Two", "assistant: " + noReply, "user: Three"}
		if !slices.Equal(textsOf(request), want) || request.System != "Count." || request.User != user.ID {
			t.Errorf("%+v", request)
		}
	})

	t.Run("the newest turns that leave room for the reply", func(t *testing.T) {
		c := &testChat{DB: db, user: user}
		c.addTurn("Oldest", "Yes")
		c.addTurn(long, "Yes")
		kept := c.addTurn(long, "Yes")
		built, err := c.ask(long).buildConversation(&agent.Client{ContextSize: 1000}, smallRequestBytes)
		if err != nil {
			t.Fatal(err)
		}
		if len(built.turns) != 2 || built.start() != kept.Id {
			t.Errorf("%d turns from %q", len(built.turns), built.start())
		}
	})

	t.Run("without a long message that got no answer", func(t *testing.T) {
		c := &testChat{DB: db, user: user}
		c.addTurn("One", "1")
		failed := c.addTurn(long, "")
		built, err := c.ask("Two").buildConversation(&agent.Client{ContextSize: 200}, smallRequestBytes)
		if err != nil {
			t.Fatal(err)
		}
		texts, leftOut := textsOf(built.request("")), built.leftOut()
		if !slices.Equal(texts, []string{"user: One", "assistant: 1", "user: Two"}) {
			t.Errorf("sends %q", texts)
		}
		if len(leftOut) != 1 || leftOut[0].Reason != tooLong || leftOut[0].Message != failed.Id {
			t.Errorf("left out %+v", leftOut)
		}
	})

	t.Run("not beyond the memory allowed, or the context", func(t *testing.T) {
		asked := (&testChat{DB: db, user: user}).ask(long)
		_, err := asked.buildConversation(&agent.Client{}, len(long)-1)
		if !errors.Is(err, errOverAllowance) {
			t.Errorf("with too little memory: %v", err)
		}
		_, err = asked.buildConversation(&agent.Client{ContextSize: 200}, smallRequestBytes)
		wantError(t, err, "This message is too long for the model's context. Shorten it, or choose another agent. "+
			"It takes about 304 tokens, and the context holds 200.")
		if asked.finishReason != finishOverflow {
			t.Errorf("finish reason %q", asked.finishReason)
		}
	})
}

func TestARequestAsksForTheRestInTheProvidersWay(t *testing.T) {
	for continuation, want := range map[string][]string{
		agent.ContinuePrefill:  {"user: é", "assistant: So far"},
		agent.ContinueInstruct: {"user: é", "assistant: So far", "user: Your reply"},
	} {
		c := conversationOf(0, answeredTurn("p", 1))
		c.client.Continuation = continuation
		if got := textsOf(c.request("So far")); !slices.Equal(got, want) {
			t.Errorf("%s: %q, want %q", continuation, got, want)
		}
	}
}

func TestTheBudgetKeepsRoomForTheReply(t *testing.T) {
	for _, c := range []struct{ contextSize, maxTokens, want int }{
		{0, 500, defaultBudget}, {8000, 0, 6000}, {8000, 500, 7500}, {8000, 7000, 4000},
	} {
		client := &agent.Client{ContextSize: c.contextSize, Request: model.Request{MaxTokens: c.maxTokens}}
		if got := promptBudget(client); got != c.want {
			t.Errorf("%+v: %d", c, got)
		}
	}
}
