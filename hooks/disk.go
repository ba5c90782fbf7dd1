package hooks

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/disk"
)

// bindDisk readies the data folder's files, and syncs uploads.
func bindDisk(a *app.App) {
	a.OnBootstrap().Bind(&hook.Handler[*core.BootstrapEvent]{
		Priority: 9_000, // inside the server's lock, and outside the hook that sets up the log
		Func:     func(e *core.BootstrapEvent) error { return prepareFolder(a, e) },
	})
	if a.Config.SurvivePowerLoss() {
		// PocketBase uploads at priority 99, and writes the row after all hooks.
		const afterUpload = 100
		a.OnRecordCreateExecute().Bind(&hook.Handler[*core.RecordEvent]{Priority: afterUpload, Func: syncFiles})
		a.OnRecordUpdateExecute().Bind(&hook.Handler[*core.RecordEvent]{Priority: afterUpload, Func: syncFiles})
	}
}

func prepareFolder(a *app.App, e *core.BootstrapEvent) (err error) {
	// A file system without modes, or a folder of another user's, is no reason not to serve.
	notPrivate := a.MakePrivate()
	var damage []error
	if a.Serves() {
		if damage, err = a.SetAsideDamaged(); err != nil {
			return err
		}
	}
	if err := e.Next(); err != nil {
		return err
	}
	if notPrivate != nil {
		a.Logger().Warn("Other users of this machine may be able to read the data folder", "error", notPrivate)
	}
	for _, err := range damage {
		a.Logger().Error("A damaged file was set aside, and an empty one takes its place", "error", err)
	}
	return nil
}

// syncFiles puts a record's new files on the disk before the commit that names them.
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
