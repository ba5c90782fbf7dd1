package review

import (
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
)

// replyStates holds, for each value of a filter's Reply, a condition on messages
// that an index of its own serves.
var replyStates = map[string]string{
	// It did not get to its end, and was not stopped.
	"failed": "status IN ('failed', 'interrupted')",
	// It was taken up again and then completed.
	"recovered": "status = 'completed' AND resumedAt GLOB '?[0-9]*'",
}

// replyAuthor is the agent that wrote a message, or empty if that was deleted. A reply
// that names no agent counts for its chat's, unless it was imported from elsewhere.
// One of an own agent counts for its base, since nobody else sees that agent.
const replyAuthor = `coalesce((
	SELECT iif(owner = '', id, base) FROM agents WHERE id = coalesce(
		nullif(messages.agent, ''),
		(SELECT agent FROM sessions WHERE id = messages.session AND channel != 'import'))
), '')`

// ReplyFilter picks replies by their own agent and date, whatever has become of
// their chat since. An empty field allows everything.
type ReplyFilter struct {
	Agent string
	// The reply was sent at From or later, and before To.
	From, To types.DateTime
}

// Used is a query for the session, agent and usage of each reply that passes.
func (r ReplyFilter) Used() string {
	return r.query("usage", chat.Messages, "role = 'assistant'")
}

// Rated is a query for the session, agent, rating and author of each rating of such a reply.
func (r ReplyFilter) Rated() string {
	return r.query("rating, author", "feedback CROSS JOIN messages ON messages.id = message", "+role = 'assistant'")
}

// InState is a query for the session, agent and status of those that are "failed" or "recovered".
func (r ReplyFilter) InState(state string) string {
	return r.query("status", chat.Messages, replyStates[state])
}

// Params holds the values for the filter's queries.
func (r ReplyFilter) Params() dbx.Params {
	return dbx.Params{"replyAgent": agentOrNone(r.Agent), "replyFrom": r.From.String(), "replyTo": r.To.String()}
}

func (r ReplyFilter) query(columns, tables string, conditions ...string) string {
	if r.Agent != "" {
		conditions = append(conditions, replyAuthor+" = {:replyAgent}")
	}
	if !r.From.IsZero() {
		conditions = append(conditions, "sentAt >= {:replyFrom}")
	}
	if !r.To.IsZero() {
		conditions = append(conditions, "sentAt < {:replyTo}")
	}
	return "SELECT messages.session, " + replyAuthor + " AS agent, " + columns +
		" FROM " + tables + " WHERE " + strings.Join(conditions, " AND ")
}

// replyConditions are those of the filter's conditions on sessions that look at their replies.
func (f Filter) replyConditions(actor access.Actor) (conditions []dbx.Expression) {
	params := f.Replies.Params()
	params["rating"], params["rater"] = f.Rating, actor.ID
	require := func(replies, condition string) {
		having := "sessions.id IN (SELECT session FROM (" + replies + ") WHERE " + condition + ")"
		conditions = append(conditions, dbx.NewExp(having, params))
	}

	narrowed := f.Replies != ReplyFilter{}
	switch {
	case f.Rating == 0:
	case !actor.SeesAllFeedback() && narrowed:
		require(f.Replies.Rated(), ownRating)
	case !actor.SeesAllFeedback():
		require("SELECT * FROM feedback", ownRating)
	case narrowed:
		require(f.Replies.Rated(), "rating = {:rating}")
	}
	if f.Reply != "" {
		require(f.Replies.InState(f.Reply), "TRUE")
	}
	if narrowed && len(conditions) == 0 {
		require(f.Replies.Used(), "TRUE")
	}
	return conditions
}

// ownRating spells out the condition of the partial index on authors.
const ownRating = "author != '' AND author = {:rater} AND rating = {:rating}"
