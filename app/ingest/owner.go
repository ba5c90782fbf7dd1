package ingest

import (
	"fmt"
	"regexp"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
)

const adminUser = "admin"

// visitor matches the ids that a runtime makes up for callers without an account.
var visitor = regexp.MustCompile(`^(anon|http|sync)-`)

func (n name) forAdmins() bool { return n.channel == webChannel && n.user == adminUser }

// hasAccount reports whether the chat's user can be one of Chatkeep's.
func (n name) hasAccount() bool {
	return n.channel == webChannel && n.user != adminUser && !visitor.MatchString(n.user)
}

func (n name) belongsTo(user *access.User) bool {
	return n.hasAccount() && (n.user == user.Id || n.user == user.ExternalID())
}

// ownerOf returns the id of the user whose chat this is, or "". An id goes before an external id.
func ownerOf(tx database, n name) (id string, err error) {
	if !n.hasAccount() {
		return "", nil
	}
	err = tx.app.DB().NewQuery(`SELECT coalesce(
		(SELECT id FROM users WHERE id = {:user}),
		(SELECT id FROM users WHERE externalId = {:user} AND externalId != ''),
		'')`).Bind(dbx.Params{"user": n.user}).Row(&id)
	return id, err
}

// Claim gives a user who has just been saved the chats that were reported under
// their ids, and takes back those of an external id that they had before. If the
// external id is new, the record says in claimedChats how many chats it brought.
func (s *Service) Claim(tx core.App, user *access.User) error {
	externalID, formerID := user.ExternalID(), user.Stored().ExternalID()
	for _, id := range []string{user.Id, externalID, formerID} {
		if id == "" {
			continue
		}
		owner, moved, err := reassign(s.db.in(tx), id)
		if err != nil {
			return fmt.Errorf("hand over the chats reported under %q: %w", id, err)
		}
		if id == externalID && id != formerID && owner == user.Id {
			user.WithCustomData(true).Set("claimedChats", moved)
		}
	}
	return nil
}

// reassign gives the chats that were reported under an id to whoever has that id now.
func reassign(tx database, id string) (owner string, moved int, err error) {
	owner, err = ownerOf(tx, name{channel: webChannel, user: id})
	if err != nil {
		return "", 0, err
	}
	var sessions []string
	err = tx.app.DB().NewQuery(`SELECT id FROM sessions
		WHERE ` + isReported + ` AND externalUser = {:user} AND channel = {:channel} AND owner != {:owner}`).
		Bind(dbx.Params{"user": id, "channel": webChannel, "owner": owner}).Column(&sessions)
	if err != nil {
		return "", 0, err
	}
	for _, session := range sessions {
		if err := tx.chats.HandOver(session, owner); err != nil {
			return "", 0, err
		}
	}
	return owner, len(sessions), nil
}
