package share

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/records"
)

// secretRecord has the fields that links and feeds have in common.
type secretRecord struct{ core.BaseRecordProxy }

func (s *secretRecord) Owner() string           { return s.GetString("owner") }
func (s *secretRecord) Token() string           { return s.GetString("token") }
func (s *secretRecord) Created() types.DateTime { return s.GetDateTime("created") }

func (s *secretRecord) SetOwner(v string) { s.SetRaw("owner", v) }

// ownedRecord is *linkRecord or *feedRecord.
type ownedRecord[T any] interface {
	records.Typed[T]
	core.Model
	Owner() string
	SetOwner(string)
}
