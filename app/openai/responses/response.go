package responses

import (
	"cmp"
	"encoding/json/v2"
	"net/http"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/openai"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/reply"
)

// incompleteReasons are for the finish reasons of a reply that has stopped short.
var incompleteReasons = map[string]string{
	model.FinishLength: "max_output_tokens", model.FinishFilter: "content_filter",
	"max_steps": "max_steps", "steered": "steered",
}

// Response is OpenAI's response object. Encode writes it.
type Response struct {
	ID                string             `json:"id"`
	Object            string             `json:"object"`
	CreatedAt         int64              `json:"created_at"`
	CompletedAt       *int64             `json:"completed_at"`
	Status            string             `json:"status"`
	Error             *openai.Error      `json:"error"`
	IncompleteDetails *incompleteDetails `json:"incomplete_details"`
	Output            []*item            `json:"output"`
	Usage             *usage             `json:"usage"`

	Previous    *string           `json:"previous_response_id"`
	Background  bool              `json:"background"`
	Metadata    map[string]string `json:"metadata"`
	ServiceTier string            `json:"service_tier"`
	parameters

	Extras openai.Extras `json:"chatkeep"`

	finishReason string
}

type incompleteDetails struct {
	Reason string `json:"reason"`
}

type usage struct {
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	TotalTokens  int `json:"total_tokens"`
	InputDetails struct {
		CachedTokens int `json:"cached_tokens"`
	} `json:"input_tokens_details"`
	OutputDetails struct {
		ReasoningTokens int `json:"reasoning_tokens"`
	} `json:"output_tokens_details"`
}

// Encode gives the JSON of any answer of this package.
func Encode(answer any) ([]byte, error) {
	encoded, err := json.Marshal(answer, encoding)
	return encoded, problem.Wrap(err, "encode the answer")
}

// newResponse returns the response as it was before any output.
func (r *Reader) newResponse() (*Response, error) {
	settings, err := r.chats.SettingsOf(r.task)
	if err != nil {
		return nil, err
	}
	request := r.record.request
	return &Response{
		ID: r.ID(), Object: "response", CreatedAt: r.record.Created, Status: inProgress,
		Previous: openai.OrNull(request.Previous), Background: request.Background, Metadata: request.Metadata,
		ServiceTier: "default", parameters: newParameters(settings, request),
		Extras: openai.Extras{Session: r.task.Session(), Task: r.task.Id},
	}, nil
}

func (r *Response) setProgress(task *chat.Task) {
	r.Status = inProgress
	if task.Status() == chat.Queued {
		r.Status = queued
	}
}

func (r *Response) endAtPause(of *record) {
	r.Status, r.CompletedAt, r.Usage = completed, &of.pause.At, usageBetween(of.resumes.Usage, of.pause.Usage)
}

func (r *Response) endWithTask(of *record, state *reply.State) {
	message := state.Message
	if message == nil {
		r.fail(&openai.Error{Status: http.StatusInternalServerError, Message: state.Task.Failure()})
		return
	}
	r.Usage, r.Extras = usageBetween(of.resumes.Usage, openai.UsageOf(message)), openai.ExtrasOf(message)
	r.finishReason = message.FinishReason()
	reason, isShort := incompleteReasons[r.finishReason]
	switch {
	case message.Status() == chat.Cancelled:
		r.Status, r.IncompleteDetails = cancelled, &incompleteDetails{cancelled}
	case message.Status() != chat.Completed:
		r.fail(openai.Failure(message))
	case isShort:
		r.Status, r.IncompleteDetails = incomplete, &incompleteDetails{reason}
	default:
		r.Status, r.CompletedAt = completed, new(max(r.CreatedAt, state.Task.CompletedAt().Unix()))
	}
}

func (r *Response) fail(cause *openai.Error) { r.Status, r.Error = failed, reworded(*cause) }

// reworded gives a reply's failure the code that this API demands, and its name for the field to blame.
func reworded(failure openai.Error) *openai.Error {
	failure.Code, failure.Param = cmp.Or(failure.Code, "server_error"), cmp.Or(paramNames[failure.Param], failure.Param)
	return &failure
}

// usageBetween takes two counts of one task.
func usageBetween(from, to model.Usage) *usage {
	u := &usage{InputTokens: to.InputTokens - from.InputTokens, OutputTokens: to.OutputTokens - from.OutputTokens}
	u.TotalTokens = u.InputTokens + u.OutputTokens
	u.InputDetails.CachedTokens = to.CachedInputTokens - from.CachedInputTokens
	u.OutputDetails.ReasoningTokens = to.ReasoningTokens - from.ReasoningTokens
	return u
}
