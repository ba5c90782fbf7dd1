package hooks

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/disk"
)

// bindFileSync puts a record's new files on the disk before the commit that names them,
// if the server is to survive a power cut.
func bindFileSync(a *app.App) {
	if !a.Config.SurvivePowerLoss() {
		return
	}
	// PocketBase uploads at priority 99, and writes the row after all hooks.
	const afterUpload = 100
	a.OnRecordCreateExecute().Bind(&hook.Handler[*core.RecordEvent]{Priority: afterUpload, Func: syncFiles})
	a.OnRecordUpdateExecute().Bind(&hook.Handler[*core.RecordEvent]{Priority: afterUpload, Func: syncFiles})
}

func syncFiles(e *core.RecordEvent) error {
	for _, field := range e.Record.Collection().Fields {
		if field.Type() != core.FieldTypeFile {
			continue
		}
		if err := disk.SyncUploads(e.App, e.Record, e.Record.GetUnsavedFiles(field.GetName())); err != nil {
			return err
		}
	}
	return e.Next()
}
