package reply

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
)

// answeredTurn and unansweredTurn take about so many tokens.
func answeredTurn(id string, tokens int) *turn {
	return &turn{id: id, question: strings.Repeat("é", tokens), answer: "Yes"}
}

func unansweredTurn(id string, tokens int) *turn {
	return &turn{id: id, question: strings.Repeat("é", tokens), failure: &chat.Message{}}
}

func conversationOf(maxTokens int, turns ...*turn) *conversation {
	return &conversation{client: &agent.Client{MaxTokens: maxTokens}, maxTokens: maxTokens, turns: turns}
}

// shrinkSteps shrinks a conversation for as long as it can, and lists the turns and the cap after each step.
func shrinkSteps(c *conversation, fault *model.Error) (steps []string) {
	for {
		shrunk := c.shrink(fault)
		if !shrunk {
			return steps
		}
		ids := ""
		for _, turn := range c.turns {
			ids += turn.id
		}
		steps = append(steps, fmt.Sprint(ids, " ", c.request("").MaxTokens))
	}
}

func TestShrinkingGivesUpTheLikeliestCauseFirst(t *testing.T) {
	a, b, c, prompt := answeredTurn("a", 400), answeredTurn("b", 400), answeredTurn("c", 400), answeredTurn("p", 400)
	overflow := &model.Error{Fault: model.Overflow, Message: "too many tokens"}
	countsCap := &model.Error{Fault: model.Overflow, Message: "max_tokens is too large"}
	tooManyBytes := &model.Error{Fault: model.Overflow, Status: http.StatusRequestEntityTooLarge}
	for name, test := range map[string]struct {
		conversation *conversation
		fault        *model.Error
		want         []string
	}{
		"the oldest third": {conversationOf(0, a, b, c, prompt), overflow, []string{"cp 0", "p 0"}},
		"never the prompt": {conversationOf(0, prompt), overflow, nil},
		"a large unanswered message": {
			conversationOf(0, a, unansweredTurn("x", 5000), answeredTurn("p", 400)), overflow, []string{"ap 0", "p 0"},
		},
		"not a small one": {conversationOf(0, a, unansweredTurn("x", 5), prompt), overflow, []string{"xp 0", "p 0"}},
		"the cap, while it is larger": {
			conversationOf(1200, a, prompt), countsCap, []string{"ap 600", "p 600", "p 300", "p 256"},
		},
		"the whole cap again, if nothing says that it counts": {
			conversationOf(1200, a, prompt), overflow, []string{"ap 600", "p 0", "p 600", "p 300"},
		},
		"the cap to its floor, if it counts": {conversationOf(600, prompt), countsCap, []string{"p 300", "p 256"}},
		"not the cap, for bytes":             {conversationOf(8000, a, prompt), tooManyBytes, []string{"p 0"}},
	} {
		if got := shrinkSteps(test.conversation, test.fault); !slices.Equal(got, test.want) {
			t.Errorf("%s: %q, want %q", name, got, test.want)
		}
	}
}

func TestAShrunkConversationSaysWhatItLacks(t *testing.T) {
	c := conversationOf(20_000,
		answeredTurn("a", 10), unansweredTurn("x", 5000), unansweredTurn("y", 4000), answeredTurn("p", 10))
	overflow := &model.Error{Fault: model.Overflow, Message: "max_tokens is too large"}
	for len(c.turns) > 2 {
		c.shrink(overflow)
	}
	want := []Omission{
		{Reason: tooLong, Message: "x"}, {Reason: tooLong, Message: "y"}, {Reason: maxTokensLowered, MaxTokens: 2500},
	}
	if got := c.leftOut(); !reflect.DeepEqual(got, want) || c.start() != "" {
		t.Errorf("left out %+v, and starts at %q", got, c.start())
	}
	c.dropOldestTurns()
	if c.start() != "p" {
		t.Errorf("without its history, it starts at %q", c.start())
	}
}

func TestRefusedImagesGoUnansweredFirstAndNeverThePrompts(t *testing.T) {
	c := conversationOf(0, answeredTurn("a", 1), unansweredTurn("x", 1), answeredTurn("p", 1))
	for _, turn := range c.turns {
		turn.images = []chat.Attachment{{Name: turn.id + ".png"}}
	}
	for i, want := range []string{"true ap", "true p", "false p"} {
		got := fmt.Sprint(c.dropEarlierImages(), " ")
		for _, turn := range c.turns {
			got += strings.Repeat(turn.id, len(turn.images))
		}
		if got != want {
			t.Errorf("step %d: %q, want %q", i, got, want)
		}
	}
	if text := c.turns[0].userMessage().Text; text != "é\n\n[files left out: 1]" {
		t.Errorf("the model is sent %q", text)
	}
}
