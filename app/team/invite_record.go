package team

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"
)

const invitesCollection = "invites"

// inviteRecord is an invite that nobody has used. Using one deletes it.
type inviteRecord struct{ core.BaseRecordProxy }

func (*inviteRecord) CollectionName() string { return invitesCollection }

func (i *inviteRecord) Role() string              { return i.GetString("role") }
func (i *inviteRecord) Groups() []string          { return i.GetStringSlice("groups") }
func (i *inviteRecord) ExpiresAt() types.DateTime { return i.GetDateTime("expiresAt") }
func (i *inviteRecord) Created() types.DateTime   { return i.GetDateTime("created") }

// Inviter is empty for a superuser.
func (i *inviteRecord) Inviter() string { return i.GetString("inviter") }

func (i *inviteRecord) SetHash(v string)              { i.SetRaw("hash", v) }
func (i *inviteRecord) SetRole(v string)              { i.SetRaw("role", v) }
func (i *inviteRecord) SetGroups(ids []string)        { i.Set("groups", ids) }
func (i *inviteRecord) SetInviter(id string)          { i.SetRaw("inviter", id) }
func (i *inviteRecord) SetExpiresAt(v types.DateTime) { i.SetRaw("expiresAt", v) }
