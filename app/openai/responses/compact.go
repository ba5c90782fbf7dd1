package responses

import (
	"context"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/openai"
)

const (
	summaryRequest = "This conversation is about to be replaced by a summary, from which you will go on with it. " +
		"Write that summary, in the conversation's language, and nothing else. Keep what I want and why, " +
		"what was decided, exact names, numbers and quotes that may be needed, what tools have done, " +
		"and whatever is still unanswered."
	// A summary holds what tools and documents have said, so it comes back as the user's words, not as instructions.
	summaryHeading = "A summary of our conversation so far:\n\n"
	// summaryPrefix tells a summary of this server's from another's encrypted one.
	summaryPrefix = "chatkeep.summary."
)

// Compaction is a short input that stands for a conversation.
type Compaction struct {
	ID        string  `json:"id"`
	Object    string  `json:"object"`
	CreatedAt int64   `json:"created_at"`
	Output    []*item `json:"output"`
	Usage     *usage  `json:"usage"`

	// Extras say what the model was not given, and so has not summed up.
	Extras openai.Extras `json:"chatkeep"`
}

// StartCompaction asks for a conversation's summary. That is a reply which is not stored, so it too
// outlives a crash, and a retry finds it.
func (s *Service) StartCompaction(ctx context.Context, actor access.Actor, try openai.Try) (*Reader, error) {
	a, err := readCompactionRequest(try)
	if err != nil {
		return nil, err
	}
	if replying, err := agent.FindFor(s.app, actor, a.call.Model); err == nil && replying.Id == agent.GuideID {
		return nil, openai.Invalid("model", "The guide only quotes the manual. Connect a model to compact with.")
	}
	return s.create(ctx, actor, a)
}

func readCompactionRequest(try openai.Try) (*asked, error) {
	a := newAsked(try)
	a.readConversation()
	a.readTools()
	for _, name := range []string{"stream", "background", "store"} {
		a.body.Only(name, "a compaction is waited for, and not stored", "false")
	}
	if a.request.Previous == "" && len(a.input) == 0 {
		a.body.Fail("input", "there is nothing to compact")
	}
	a.input = append(a.input, userMessage(summaryRequest, "input"))
	a.readSettings()
	a.call.Settings.Choices.ToolChoice = model.ToolsNone
	a.call.Temporary, a.request.Store = true, false
	return a, a.body.Err()
}

// WaitForCompaction returns the conversation's system messages as they were, and its summary.
func (r *Reader) WaitForCompaction(ctx context.Context) (*Compaction, error) {
	response, err := r.Wait(ctx)
	if err != nil {
		return nil, err
	}
	summary, err := summaryIn(response)
	if err != nil {
		return nil, err
	}
	instructions, err := r.chats.SuppliedInstructions(r.task.Session(), r.task.Prompt())
	if err != nil {
		return nil, err
	}

	out := newOutput(r.record, nil)
	for _, text := range instructions {
		out.open(&item{Type: messageItem, Status: completed, Role: chat.RoleSystem, Content: []part{inputText(text)}})
	}
	out.open(&item{Type: compactionItem, Summarized: summaryPrefix + base64.StdEncoding.EncodeToString([]byte(summary))})
	return &Compaction{
		ID: response.ID, Object: "response.compaction", CreatedAt: response.CreatedAt,
		Output: out.items, Usage: response.Usage, Extras: response.Extras,
	}, nil
}

// summaryIn refuses a summary that is not whole, since the caller will drop the conversation for it.
func summaryIn(response *Response) (string, error) {
	messages := slices.DeleteFunc(slices.Clone(response.Output), func(i *item) bool { return i.Type != messageItem })
	var reason, summary string
	if len(messages) > 0 {
		summary = turn(messages).message().Content
	}
	switch {
	case response.Status != completed:
		reason = "The summary was cut short: " + response.IncompleteDetails.Reason + "."
	case response.finishReason == model.FinishRefusal:
		reason = "The model declined to write a summary."
	case strings.TrimSpace(summary) == "":
		reason = "The model wrote no summary."
	default:
		return summary, nil
	}
	return "", &openai.Error{Status: http.StatusBadGateway, Code: "compaction_failed", Message: reason}
}

// readCompaction turns a compaction back into a message.
func readCompaction(f *openai.Fields) *item {
	f.Require("encrypted_content")
	f.Accept("created_by")
	encoded, isOurs := strings.CutPrefix(f.String("encrypted_content"), summaryPrefix)
	summary, err := base64.StdEncoding.DecodeString(encoded)
	if !isOurs || err != nil || !utf8.Valid(summary) {
		f.Fail("encrypted_content", "this is not a compaction of this server's")
	}
	return userMessage(summaryHeading+string(summary), f.Path(""))
}
