package insight

import (
	"fmt"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
)

// backlogState is an SQL expression. It names the first reason that a batch has for skipping a
// session, or else 'due'. The names are those of Backlog's fields.
//
// Dates alone would miss history that is synced late, so revisions are compared
// too. Imported insights have no revision, and go by their date. An import
// costs no model call, so its chats count as internal until they are continued.
const backlogState = `CASE
	WHEN summaryAt != '' AND summaryAt >= lastActivity AND summaryRevision IN (0, revision) THEN 'done'
	WHEN channel = 'internal' THEN 'internal'
	WHEN channel = 'import' AND NOT EXISTS (SELECT 1 FROM tasks WHERE session = sessions.id) THEN 'internal'
	WHEN userMessageCount < 3 THEN 'short'
	WHEN lastActivity > {:quietSince} OR id IN (SELECT session FROM tasks WHERE completedAt = '') THEN 'active'
	WHEN summaryRetryAt > {:now} THEN 'failing'
	ELSE 'due' END`

// Backlog counts the eligible chats by their backlogState.
type Backlog struct {
	Due      int `json:"due"`
	Active   int `json:"active"`
	Failing  int `json:"failing"`
	Short    int `json:"short"`
	Internal int `json:"internal"`
	Done     int `json:"done"`
}

// Failure is a chat that is waiting for another try.
type Failure struct {
	Session string         `json:"session" db:"id"`
	Title   string         `json:"title" db:"title"`
	Error   string         `json:"error" db:"summaryError"`
	RetryAt types.DateTime `json:"retryAt" db:"summaryRetryAt"`
}

func (a *Analyst) stateParams() dbx.Params {
	now := types.NowDateTime()
	return dbx.Params{"now": now, "quietSince": now.Add(-a.opts.Cooldown)}
}

// eligible is the SQL condition on the sessions that batches look at.
func (a *Analyst) eligible() string {
	if a.opts.SkipMembers {
		return access.NoMembersChat
	}
	return "TRUE"
}

// inState selects columns of the sessions that have this backlogState.
func (a *Analyst) inState(name string, columns ...string) *dbx.SelectQuery {
	return a.app.DB().Select(columns...).From(chat.Sessions).Where(dbx.NewExp(a.eligible())).
		AndWhere(dbx.NewExp(backlogState+" = {:name}", dbx.Params{"name": name})).Bind(a.stateParams())
}

// due lists the next batch. Chats that have failed before come last, so they never crowd the others out.
func (a *Analyst) due() (ids []string, err error) {
	err = a.inState("due", "id").OrderBy("summaryFailures", "lastActivity DESC").Limit(batchSize).Column(&ids)
	return ids, problem.Wrap(err, "list the chats that are due")
}

func (a *Analyst) isDue(id string) (due bool, err error) {
	err = a.inState("due", "count(*)").AndWhere(dbx.HashExp{"id": id}).Row(&due)
	return due, problem.Wrap(err, "check that a chat is still due")
}

func (a *Analyst) failures() ([]Failure, error) {
	const shown = 5
	failures := []Failure{}
	err := a.inState("failing", "id", "title", "summaryError", "summaryRetryAt").
		OrderBy("lastActivity DESC").Limit(shown).All(&failures)
	return failures, problem.Wrap(err, "list the chats that are failing")
}

func (a *Analyst) backlog() (Backlog, error) {
	var groups []struct {
		State string
		Chats int
	}
	err := a.app.DB().NewQuery(`SELECT ` + backlogState + ` AS state, count(*) AS chats
		FROM sessions WHERE ` + a.eligible() + ` GROUP BY 1`).Bind(a.stateParams()).All(&groups)
	if err != nil {
		return Backlog{}, fmt.Errorf("count the backlog: %w", err)
	}
	n := map[string]int{}
	for _, group := range groups {
		n[group.State] = group.Chats
	}
	return Backlog{
		Due: n["due"], Active: n["active"], Failing: n["failing"],
		Short: n["short"], Internal: n["internal"], Done: n["done"],
	}, nil
}
