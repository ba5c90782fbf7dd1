package keys

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
)

// visitorRecord ties a visitor's row in users, whose id it shares, to a key and an external id.
type visitorRecord struct{ core.BaseRecordProxy }

func (*visitorRecord) CollectionName() string { return access.Visitors }

func (v *visitorRecord) Key() string             { return v.GetString("key") }
func (v *visitorRecord) ExternalID() string      { return v.GetString("externalId") }
func (v *visitorRecord) Created() types.DateTime { return v.GetDateTime("created") }

func (v *visitorRecord) SetUser(id string)       { v.SetRaw("user", id) }
func (v *visitorRecord) SetKey(id string)        { v.SetRaw("key", id) }
func (v *visitorRecord) SetExternalID(id string) { v.SetRaw("externalId", id) }

// LastVisit is up to visitPrecision before the latest login was given out.
func (v *visitorRecord) LastVisit() types.DateTime { return v.GetDateTime("lastVisit") }

func (v *visitorRecord) SetLastVisit(at types.DateTime) { v.SetRaw("lastVisit", at) }
