package team

import (
	"context"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Belongings counts what is deleted with a user.
type Belongings struct {
	Chats int `db:"chats" json:"chats"`
	// Files are those that are attached to their chats' messages.
	Files      int `db:"files" json:"files"`
	Workspaces int `db:"workspaces" json:"workspaces"`
	Folders    int `db:"folders" json:"folders"`
	// Documents leaves out those that they added to a shared agent, which stay.
	Documents int `db:"documents" json:"documents"`
	Prompts   int `db:"prompts" json:"prompts"`
	// SharedPrompts are those of the prompts that others can use.
	SharedPrompts int `db:"sharedPrompts" json:"sharedPrompts"`
	Agents        int `db:"agents" json:"agents"`
	Keys          int `db:"keys" json:"keys"`
	Shares        int `db:"shares" json:"shares"`
	Feeds         int `db:"feeds" json:"feeds"`
	Ratings       int `db:"ratings" json:"ratings"`
	BotLinks      int `db:"botLinks" json:"botLinks"`
	Invites       int `db:"invites" json:"invites"`
}

const countBelongings = `SELECT
	(SELECT count(*) FROM sessions WHERE owner = {:user}) AS chats,
	(SELECT coalesce(sum(json_array_length(files)), 0) FROM messages
		WHERE session IN (SELECT id FROM sessions WHERE owner = {:user})) AS files,
	(SELECT count(*) FROM workspaces WHERE owner = {:user}) AS workspaces,
	(SELECT count(*) FROM folders WHERE owner = {:user}) AS folders,
	(SELECT count(*) FROM documents
		WHERE owner = {:user} AND agent = '' OR agent IN (SELECT id FROM agents WHERE owner = {:user})) AS documents,
	(SELECT count(*) FROM prompts WHERE owner = {:user}) AS prompts,
	(SELECT count(*) FROM prompts WHERE owner = {:user} AND (everyone OR groups != '[]')) AS sharedPrompts,
	(SELECT count(*) FROM agents WHERE owner = {:user}) AS agents,
	(SELECT count(*) FROM keys WHERE owner = {:user}) AS keys,
	(SELECT count(*) FROM shares WHERE owner = {:user}) AS shares,
	(SELECT count(*) FROM feeds WHERE owner = {:user}) AS feeds,
	(SELECT count(*) FROM feedback WHERE author = {:user} AND author != '') AS ratings,
	(SELECT count(*) FROM bot_people WHERE user = {:user}) AS botLinks,
	(SELECT count(*) FROM invites WHERE inviter = {:user}) AS invites`

// Belongings is for an actor who may delete the user.
func (s *Service) Belongings(ctx context.Context, actor access.Actor, id string) (b Belongings, err error) {
	user, err := records.ByID[access.User](s.app, id)
	if err != nil {
		return b, err
	}
	if user.Actor().IsVisitor() {
		return b, problem.ErrNotFound
	}
	if !actor.CanManage(user) {
		return b, problem.ForbiddenError("only an owner can delete an admin or an owner")
	}
	err = s.app.DB().NewQuery(countBelongings).Bind(dbx.Params{"user": id}).WithContext(ctx).One(&b)
	return b, problem.Wrap(err, "count what the user has")
}
