package chat

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/records"
)

// Folder holds some of a workspace's chats.
type Folder struct{ core.BaseRecordProxy }

// AsFolder gives a record of Folders its type.
func AsFolder(record *core.Record) *Folder { return records.As[Folder](record) }

func (*Folder) CollectionName() string { return Folders }

func (f *Folder) Name() string      { return f.GetString("name") }
func (f *Folder) Workspace() string { return f.GetString("workspace") }
func (f *Folder) Owner() string     { return f.GetString("owner") }

func (f *Folder) SetName(v string)      { f.SetRaw("name", v) }
func (f *Folder) SetWorkspace(v string) { f.SetRaw("workspace", v) }
func (f *Folder) SetOwner(v string)     { f.SetRaw("owner", v) }

// SetImportKey notes what an export knows the folder by, so that a later import finds it under any name.
func (f *Folder) SetImportKey(v string) { f.SetRaw("importKey", v) }
