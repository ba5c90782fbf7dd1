package review

import (
	"fmt"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
)

// noAgent, as a filter's Agent, picks the chats whose agent was deleted.
const noAgent = "none"

func agentOrNone(agent string) string {
	if agent == noAgent {
		return ""
	}
	return agent
}

// noFolder, as a filter's Folder, picks the chats that are in none.
const noFolder = "none"

var notInternal = dbx.NewExp("channel != 'internal'")

// hasMetadata compares a number, true, false and null as JSON spells them.
const hasMetadata = `sessions.metadata IS NOT NULL AND NOT EXISTS (
	SELECT wanted.key, wanted.atom FROM json_each(%s) AS wanted
	EXCEPT
	SELECT has.key, iif(has.type IN ('true', 'false', 'null'), has.type, CAST(has.atom AS TEXT))
	FROM json_each(iif(json_valid(sessions.metadata), sessions.metadata, NULL)) AS has)`

// Filter picks sessions. An empty or nil field allows everything.
type Filter struct {
	// All widens the list from the actor's own chats to all that they may read, for admins.
	All bool
	// Owner is a user's id. For an admin it implies All; a member may name only themselves.
	Owner                     string
	Workspace, Agent, Channel string
	Archived, Quick, Pinned   *bool
	Unlisted                  *bool
	// Folder is a folder's id, or noFolder.
	Folder string
	// ExternalUser is a visitor's external id, or someone's id at a messenger or an outside agent.
	ExternalUser string
	// Key is the id of the API key with which the chat was started.
	Key string
	// Metadata is a JSON object of texts that the chat's metadata must all have. A map could not be compared.
	Metadata string
	// Internal includes the internal channel, which is otherwise left out.
	Internal bool
	// Query is a search, as typed.
	Query string
	// Rating is 1 or -1: some message has it. For a member, only their own ratings count.
	Rating int
	// Sentiment, Topic and Resolved are those of the chat's insights.
	Sentiment, Topic string
	Resolved         *bool
	// Reply is "failed" or "recovered": some reply was.
	Reply string
	// The last activity is From or later, and before To.
	From, To types.DateTime
	// Replies asks for a reply that passes it. Rating and Reply are then about such replies.
	Replies ReplyFilter
}

// spansEveryone reports whether the filter looks beyond the actor's own chats.
func (f Filter) spansEveryone(actor access.Actor) bool {
	return f.All || (f.Owner != "" && actor.ReviewsChats())
}

// ReachesOthers reports whether the filter can find chats that are not the actor's.
func (f Filter) ReachesOthers(actor access.Actor) bool {
	return actor.ReviewsChats() && (f.All || f.Owner != "") && (f.Owner == "" || f.Owner != actor.ID)
}

// Condition is the filter, all but its Query, as a condition on the sessions table.
func (f Filter) Condition(actor access.Actor) (dbx.Expression, error) {
	return f.condition(actor, f.facets(actor))
}

// source is a table aliased as sessions, and the filter's condition
// on it. A list of everyone's chats walks a facet's rows rather than all sessions.
func (f Filter) source(actor access.Actor) (table string, where dbx.Expression, err error) {
	facets := f.facets(actor)
	needsSessions := f.Unlisted != nil || f.Folder != "" || f.ExternalUser != "" || f.Key != "" || f.Metadata != "" ||
		actor.KeptOut
	if !f.spansEveryone(actor) || len(facets) == 0 || needsSessions {
		where, err = f.condition(actor, facets)
		return chat.Sessions, where, err
	}
	where, err = f.condition(actor, nil)
	for i, facet := range facets {
		name, test := fmt.Sprint("facet", i), "instr(verdicts, {:%s})"
		if i == 0 {
			test = "facet = {:%s}"
		}
		where = dbx.And(where, dbx.NewExp(fmt.Sprintf(test, name), dbx.Params{name: facet}))
	}
	return "session_facets sessions", where, err
}

// facets names the rows of session_facets that a chat must have: its topic,
// which is rarest, and then its verdicts.
func (f Filter) facets(actor access.Actor) (facets []string) {
	if topic := strings.TrimSpace(f.Topic); topic != "" {
		facets = append(facets, "topic:"+foldTopic(topic))
	}
	if f.Rating != 0 && actor.SeesAllFeedback() {
		facets = append(facets, fmt.Sprint("rating:", f.Rating))
	}
	if f.Sentiment != "" {
		facets = append(facets, "sentiment:"+f.Sentiment)
	}
	if f.Resolved != nil {
		facets = append(facets, fmt.Sprint("resolved:", *f.Resolved))
	}
	return facets
}

func (f Filter) condition(actor access.Actor, facets []string) (dbx.Expression, error) {
	if f.All && !actor.ReviewsChats() {
		return nil, problem.ForbiddenError("only admins can list everyone's chats")
	}
	if f.Owner != "" && f.Owner != actor.ID && !actor.ReviewsChats() {
		return nil, problem.ForbiddenError("only admins can list someone else's chats")
	}
	if (f.Sentiment != "" || f.Topic != "" || f.Resolved != nil) && !actor.SeesInsights() {
		return nil, problem.ForbiddenError("a visitor cannot filter by insights")
	}
	conditions := f.replyConditions(actor)
	// require adds a condition, in which %s stands for the value.
	require := func(condition string, value any) {
		name := fmt.Sprint("filter", len(conditions))
		conditions = append(conditions, dbx.NewExp(fmt.Sprintf(condition, "{:"+name+"}"), dbx.Params{name: value}))
	}

	// A unary plus keeps SQLite off a column's index when another narrows more.
	plus := ""
	if !f.spansEveryone(actor) {
		conditions, plus = append(conditions, actor.OwnChats()), "+"
	} else if actor.KeptOut {
		conditions = append(conditions, actor.ReadableChats())
	}
	if f.Owner != "" {
		require("owner = %s", f.Owner)
		plus = "+"
	}
	if f.ExternalUser != "" {
		require("externalUser = %s AND externalUser != ''", f.ExternalUser) // as in the partial index
		plus = "+"
	}
	if f.Key != "" {
		require("sessions.key = %s", f.Key)
	}
	if f.Metadata != "" {
		require(hasMetadata, f.Metadata)
	}
	if f.Workspace != "" {
		require("workspace = %s", f.Workspace)
	}
	if f.Folder == noFolder {
		require("folder = %s", "")
	} else if f.Folder != "" {
		require("folder = %s", f.Folder)
	}
	if f.Agent != "" {
		require(plus+"agent = %s", agentOrNone(f.Agent))
		plus = "+"
	}
	if f.Channel != "" {
		require(plus+"channel = %s", f.Channel)
	}
	flags := map[string]*bool{"archived": f.Archived, "quick": f.Quick, "pinned": f.Pinned, "unlisted": f.Unlisted}
	for column, value := range flags {
		if value != nil {
			// Spelled out, as in the partial indexes.
			conditions = append(conditions, dbx.NewExp(fmt.Sprint(column, " = ", *value)))
		}
	}
	if !f.Internal && f.Channel == "" {
		conditions = append(conditions, notInternal)
	}
	if !f.From.IsZero() {
		require("lastActivity >= %s", f.From.String())
	}
	if !f.To.IsZero() {
		require("lastActivity < %s", f.To.String())
	}
	for _, facet := range facets {
		require("EXISTS (SELECT 1 FROM session_facets f WHERE f.id = sessions.id AND f.facet = %s)", facet)
	}
	return dbx.And(conditions...), nil
}
