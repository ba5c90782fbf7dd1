package openai

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/tool"
)

// Call is a request for a reply, in either API.
type Call struct {
	Try Try
	// Model is the slug of the agent that is to reply.
	Model string
	// After is the id of the reply to go on from. Empty starts a chat.
	After string
	// FindBranch says that Messages are a whole conversation, whose beginning may be stored already.
	FindBranch bool
	Messages   []chat.Supplied
	Settings   chat.Settings
	Metadata   map[string]string
	// Temporary has what the call stores deleted ten minutes after its reply has ended.
	Temporary bool
	// Background says that the request is answered while its reply still runs.
	Background bool
	// Params are this API's names for fields, where they differ from those of Chat Completions.
	Params map[string]string
	// Saved, if set, runs in the transaction that creates the task.
	Saved func(tx core.App, r Reply) error
}

// Reply is the task that answers a Call.
type Reply struct {
	Task, Session string
	Created       time.Time
	// Inputs are the ids of the messages that were stored.
	Inputs []string
	// Joined says that an earlier try had started the task, so that nothing was stored.
	Joined bool
}

func replyOf(task *chat.Task) Reply {
	return Reply{Task: task.Id, Session: task.Session(), Created: task.Created().Time()}
}

// Start stores a call and starts its reply, or finds the one that an earlier try has started.
// ctx is that of the request. The reply goes on when it ends.
func (s *Service) Start(ctx context.Context, actor access.Actor, c Call) (Reply, error) {
	try := c.Try.digests(actor)
	goesByBody := try.idempotency == ""
	try.wasRefused = goesByBody && try.isRetry && s.refused.take(try.body)
	r, err := s.join(s.app, actor, try)
	if err == nil && !r.Joined {
		r, err = s.begin(actor, c, try)
	}
	// A retry that has found a free task leaves the refusal to the one whose task that was.
	if goesByBody && errors.Is(err, chat.ErrTaskLimit) || try.wasRefused && r.Joined {
		s.refused.add(try.body)
	}
	if invalid, ok := errors.AsType[*problem.InvalidError](err); ok {
		param := c.param(invalid.Field)
		err = Invalid(param, "%s: %s.", param, invalid.Reason)
	}
	if err != nil {
		return Reply{}, err
	}
	if !c.Background {
		context.AfterFunc(ctx, func() { s.releaseIfUnanswered(r.Task) })
	}
	return r, nil
}

func (c Call) param(field string) string {
	if field == "agent" {
		return "model"
	}
	return cmp.Or(c.Params[field], field)
}

func (s *Service) begin(actor access.Actor, c Call, try tryDigests) (Reply, error) {
	if err := s.check(actor, c); err != nil {
		return Reply{}, err
	}
	if !c.FindBranch {
		return s.store(actor, c, try)
	}
	after, matched, err := s.FindBranch(actor, c)
	if err != nil {
		return Reply{}, err
	}
	if after != "" {
		rest := c
		rest.After, rest.Messages = after, c.Messages[matched:]
		r, err := s.store(actor, rest, try)
		if !errors.Is(err, problem.ErrNotFound) { // else the chat has just been deleted
			return r, err
		}
	}
	return s.store(actor, c, try)
}

// check refuses what is known not to work before anything is stored.
func (s *Service) check(actor access.Actor, c Call) error {
	replying, err := s.findAgent(actor, c.Model)
	if err != nil {
		return err
	}
	if err := checkFunctions(c.Settings); err != nil {
		return err
	}
	if replying.Id == agent.GuideID && (len(c.Settings.Functions) > 0 || c.Settings.Choices.Format != nil) {
		return problem.Invalid("model", "the guide only quotes the manual; connect a model for tools or JSON")
	}
	client, err := s.gateway.Client(replying.Id, nil)
	if err != nil {
		return err
	}
	if refusal, ok := errors.AsType[*model.Error](client.CheckChoices(c.Settings.Choices)); ok {
		return unsupported(c.param(refusal.Option), refusal.Message)
	}
	return nil
}

func checkFunctions(settings chat.Settings) error {
	// A task holds these in memory for as long as it runs.
	const maxSettingsBytes = 2 << 20
	if len(settings.Instructions) > maxSettingsBytes {
		return problem.Invalid("instructions", "instructions can hold at most %d MB", maxSettingsBytes>>20)
	}
	format := settings.Choices.Format
	if format != nil && len(format.Schema)+len(format.Description) > maxSettingsBytes {
		return problem.Invalid("response_format", "a schema can hold at most %d MB", maxSettingsBytes>>20)
	}
	if len(settings.Functions) > tool.MaxOffered {
		return problem.Invalid("tools", "a request can have at most %d functions", tool.MaxOffered)
	}
	var names []string
	var size int
	for _, function := range settings.Functions {
		if slices.Contains(names, function.Name) {
			return problem.Invalid("tools", "two functions are named %s", function.Name)
		}
		names, size = append(names, function.Name), size+len(function.Description)+len(function.Schema)
	}
	forced := settings.Choices.ForcedTool
	switch {
	case size > maxSettingsBytes:
		return problem.Invalid("tools", "the functions can hold at most %d MB together", maxSettingsBytes>>20)
	case forced != "" && !slices.Contains(names, forced):
		return problem.Invalid("tool_choice", "the request has no function named %.100s", forced)
	case settings.Choices.ToolChoice == model.ToolsRequired && len(names) == 0:
		return problem.Invalid("tool_choice", "a call is required, but the request has no functions")
	default:
		return nil
	}
}

// store writes the call's messages, its task and the row that finds it again, in one transaction.
func (s *Service) store(actor access.Actor, c Call, try tryDigests) (r Reply, err error) {
	history, expires, err := s.inherit(c)
	if err != nil {
		return r, err
	}
	history, err = history.with(c.Messages...)
	if err != nil {
		return r, err
	}
	submission := chat.Submission{
		After: c.After, Messages: c.Messages, Agent: c.Model, Settings: c.Settings, Metadata: c.Metadata,
	}
	discardUnused, err := s.chats.PrepareSubmission(actor, &submission)
	if err != nil {
		return r, err
	}
	defer discardUnused()

	err = s.writes.Transact(s.app, actor.ID, func(tx core.App) error {
		r, err = s.join(tx, actor, try) // the first try may have been waiting for the writer, too
		if err != nil || r.Joined {
			return err
		}
		task, err := s.chats.In(tx).Submit(actor, submission)
		if err != nil {
			return err
		}
		r = replyOf(task)
		r.Inputs = submission.MessageIDs()
		_, err = tx.DB().Insert("openai_calls", dbx.Params{
			"task": task.Id, "body": try.body, "idempotency": try.idempotency,
			"scope": scopeOf(actor, c), "history": history, "expires": expires,
		}).Execute()
		if err != nil {
			return problem.Wrap(err, "save the call")
		}
		s.claims.takeOne([]string{task.Id})
		if c.Saved == nil {
			return nil
		}
		return c.Saved(tx, r)
	})
	return r, err
}
