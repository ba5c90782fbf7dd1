package share

import "github.com/pocketbase/pocketbase/tools/types"

const feedsCollection = "feeds"

// feedRecord is a stored feed. Its digest is that of the content last served, which was new at ChangedAt.
type feedRecord struct{ secretRecord }

func (*feedRecord) CollectionName() string { return feedsCollection }

func (f *feedRecord) Name() string              { return f.GetString("name") }
func (f *feedRecord) Filter() string            { return f.GetString("filter") }
func (f *feedRecord) Digest() string            { return f.GetString("digest") }
func (f *feedRecord) ChangedAt() types.DateTime { return f.GetDateTime("changedAt") }

func (f *feedRecord) SetName(v string)              { f.SetRaw("name", v) }
func (f *feedRecord) SetFilter(v string)            { f.SetRaw("filter", v) }
func (f *feedRecord) SetDigest(v string)            { f.SetRaw("digest", v) }
func (f *feedRecord) SetChangedAt(v types.DateTime) { f.SetRaw("changedAt", v) }
