package chat

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/records"
)

// Workspace is a group of one user's chats, with instructions for all of them.
type Workspace struct{ core.BaseRecordProxy }

// AsWorkspace gives a record of Workspaces its type.
func AsWorkspace(record *core.Record) *Workspace { return records.As[Workspace](record) }

func (*Workspace) CollectionName() string { return Workspaces }

func (w *Workspace) Name() string            { return w.GetString("name") }
func (w *Workspace) Instructions() string    { return w.GetString("instructions") }
func (w *Workspace) Owner() string           { return w.GetString("owner") }
func (w *Workspace) Created() types.DateTime { return w.GetDateTime("created") }
func (w *Workspace) Updated() types.DateTime { return w.GetDateTime("updated") }

func (w *Workspace) SetName(v string)         { w.SetRaw("name", v) }
func (w *Workspace) SetInstructions(v string) { w.SetRaw("instructions", v) }
func (w *Workspace) SetOwner(v string)        { w.SetRaw("owner", v) }

// Stored is the workspace as it was read, before any change.
func (w *Workspace) Stored() *Workspace { return AsWorkspace(w.Original()) }
