package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
)

// bindFolders hands the writes to folders over to the store, and keeps a deleted folder's chats.
func bindFolders(a *app.App) {
	a.OnRecordCreateRequest(chat.Folders).BindFunc(replaceSave(a, chatWrite.createFolder))
	a.OnRecordUpdateRequest(chat.Folders).BindFunc(replaceSave(a, chatWrite.updateFolder))
	// PocketBase's cascade then finds only the chats that were moved in meanwhile.
	a.OnRecordDelete(chat.Folders).BindFunc(beforeWrite(func(tx core.App, folder *core.Record) error {
		return a.Chats.In(tx).EmptyFolder(folder.Id)
	}))
}

func (w chatWrite) createFolder() (core.RecordProxy, error) {
	return w.chats.AddFolder(w.actor, chat.AsFolder(w.draft))
}

func (w chatWrite) updateFolder() (core.RecordProxy, error) {
	return w.chats.UpdateFolder(w.actor, w.draft.Original().Id, w.submitted)
}
