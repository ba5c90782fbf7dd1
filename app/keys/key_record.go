package keys

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/records"
)

type keyRecord struct{ core.BaseRecordProxy }

func (*keyRecord) CollectionName() string { return access.Keys }

func (k *keyRecord) Owner() string              { return k.GetString("owner") }
func (k *keyRecord) Name() string               { return k.GetString("name") }
func (k *keyRecord) Hint() string               { return k.GetString("hint") }
func (k *keyRecord) TokenSecret() string        { return k.GetString("tokenSecret") }
func (k *keyRecord) Visitors() bool             { return k.GetBool("visitors") }
func (k *keyRecord) ExpiresAt() types.DateTime  { return k.GetDateTime("expiresAt") }
func (k *keyRecord) LastUsedAt() types.DateTime { return k.GetDateTime("lastUsedAt") }
func (k *keyRecord) Created() types.DateTime    { return k.GetDateTime("created") }

func (k *keyRecord) SetOwner(v string)             { k.SetRaw("owner", v) }
func (k *keyRecord) SetName(v string)              { k.SetRaw("name", v) }
func (k *keyRecord) SetHash(v string)              { k.SetRaw("hash", v) }
func (k *keyRecord) SetHint(v string)              { k.SetRaw("hint", v) }
func (k *keyRecord) SetTokenSecret(v string)       { k.SetRaw("tokenSecret", v) }
func (k *keyRecord) SetVisitors(v bool)            { k.SetRaw("visitors", v) }
func (k *keyRecord) SetExpiresAt(v types.DateTime) { k.SetRaw("expiresAt", v) }
func (k *keyRecord) SetAgents(v []string)          { k.Set("agents", records.JSONList(v)) }

// Agents are the ids of those that the key may use. None means all.
func (k *keyRecord) Agents() ([]string, error) { return records.JSON[[]string](k.Record, "agents") }
