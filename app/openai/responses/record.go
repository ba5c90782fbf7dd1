package responses

import (
	"database/sql"
	"encoding/json/v2"
	"errors"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// record is a row of the table responses. A task's first has the task's id.
type record struct {
	ID, Task string
	// Round counts the task's responses before this one.
	Round   int
	Created int64
	request request
	// pause is where this response ends, and resumes is where the one before it did. Either may be zero.
	pause, resumes pause
}

// request is what a response keeps of its request. The task's settings have the rest.
type request struct {
	Model            string            `json:"model"`
	Previous         string            `json:"previous,omitzero"`
	Background       bool              `json:"background,omitzero"`
	Store            bool              `json:"store,omitzero"`
	Metadata         map[string]string `json:"metadata,omitempty"`
	Summary          string            `json:"summary,omitzero"`
	User             string            `json:"user,omitzero"`
	SafetyIdentifier string            `json:"safetyIdentifier,omitzero"`
	PromptCacheKey   string            `json:"promptCacheKey,omitzero"`
	// ToolServers are those of the agent's that the request has named among its tools.
	ToolServers []string `json:"toolServers,omitempty"`
	// InputDigest recognises the input when a caller sends it again with approvals.
	InputDigest string     `json:"inputDigest,omitzero"`
	Decisions   []decision `json:"decisions,omitempty"`
}

// isKept reports whether the response can be read again. A background one has to be, to be of any use.
func (r request) isKept() bool { return r.Store || r.Background }

// pause is the place where a response has ended to ask for approval. It is saved before it is shown,
// since the calls may be decided elsewhere, or be asked about again.
type pause struct {
	Response string `json:"response"`
	Step     int    `json:"step"`
	// Warnings has an entry for each call that is asked about, by its id. Most are empty.
	Warnings map[string]string `json:"warnings"`
	At       int64             `json:"at"`
	// Usage is the task's until then.
	Usage model.Usage `json:"usage"`
}

func (p pause) isSet() bool { return p.Step > 0 }

func (p pause) asks(call string) bool {
	_, asked := p.Warnings[call]
	return asked
}

func findRecord(app core.App, id string) (*record, error) {
	r := &record{ID: id}
	var request, pause, resumes []byte
	err := app.DB().NewQuery(`
		SELECT task, round, created, request, pause,
			coalesce((SELECT pause FROM responses WHERE task = r.task AND round = r.round - 1), 'null')
		FROM responses r WHERE id = {:id}`).
		Bind(dbx.Params{"id": id}).Row(&r.Task, &r.Round, &r.Created, &request, &pause, &resumes)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, problem.ErrNotFound
	}
	if err == nil {
		err = errors.Join(
			json.Unmarshal(request, &r.request), json.Unmarshal(pause, &r.pause), json.Unmarshal(resumes, &r.resumes))
	}
	return r, problem.Wrap(err, "read response %s", id)
}

// recordsOf lists the ids of a task's responses, by round.
func recordsOf(app core.App, task string) (ids []string, err error) {
	err = app.DB().NewQuery(`SELECT id FROM responses WHERE task = {:task} ORDER BY round`).
		Bind(dbx.Params{"task": task}).Column(&ids)
	return ids, problem.Wrap(err, "list the task's responses")
}

// isLast reports whether no later response goes on with the same task.
func (r *record) isLast(app core.App) (bool, error) {
	found, err := records.Exists(app, `SELECT 1 FROM responses WHERE task = ? AND round > ?`, r.Task, r.Round)
	return !found, problem.Wrap(err, "look for a later response")
}

func (r *record) insert(tx core.App) error {
	request, err := json.Marshal(r.request, encoding)
	if err == nil {
		_, err = tx.DB().Insert("responses", dbx.Params{
			"id": r.ID, "task": r.Task, "round": r.Round, "created": time.Now().Unix(), "request": string(request),
		}).Execute()
	}
	return problem.Wrap(err, "save the response")
}

// savePause does nothing if the record has one, so the first reader to get there settles it for all.
func (r *record) savePause(tx core.App, p pause) error {
	encoded, err := json.Marshal(p, encoding)
	if err == nil {
		unpaused := dbx.HashExp{"id": r.ID, "pause": "null"}
		_, err = tx.DB().Update("responses", dbx.Params{"pause": string(encoded)}, unpaused).Execute()
	}
	return problem.Wrap(err, "save the response's end")
}
