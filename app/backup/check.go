package backup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pocketbase/pocketbase/core"
)

// checkData proves that a server can start on an unpacked backup, by opening and migrating it as one would.
func checkData(ctx context.Context, dir, encryptionEnv string) error {
	if err := checkDatabase(ctx, filepath.Join(dir, dataFile)); err != nil {
		return err
	}
	trial := core.NewBaseApp(core.BaseAppConfig{DataDir: dir, EncryptionEnv: encryptionEnv, DBConnect: openDatabase})
	err := trial.Bootstrap()
	if err == nil {
		err = trial.RunAllMigrations()
	}
	closed := trial.OnTerminate().Trigger(&core.TerminateEvent{App: trial}, func(*core.TerminateEvent) error {
		return trial.ClearBootstrap()
	})
	if err := errors.Join(err, closed); err != nil {
		return fmt.Errorf("a server could not start on it: %w", err)
	}
	// These would take the place of the server's own.
	return errors.Join(
		os.RemoveAll(filepath.Join(dir, core.LocalNotifyDirName)),
		os.RemoveAll(filepath.Join(dir, storage)),
	)
}

func checkDatabase(ctx context.Context, path string) error {
	if !exists(path) {
		return fmt.Errorf("it has no %s at its top level", dataFile)
	}
	db, err := openDatabase(path)
	if err != nil {
		return fmt.Errorf("open %s: %w", dataFile, err)
	}
	defer db.Close()

	var result string
	if err := db.NewQuery(`PRAGMA quick_check(1)`).WithContext(ctx).Row(&result); err != nil {
		return fmt.Errorf("read %s: %w", dataFile, err)
	}
	if result != "ok" {
		return fmt.Errorf("%s is damaged: %s", dataFile, result)
	}
	// An empty file is a sound database too, and would give an empty server.
	var tables int
	err = db.NewQuery(`SELECT count(*) FROM sqlite_schema WHERE name IN ('_collections', 'sessions', 'purges')`).
		Row(&tables)
	if err == nil && tables != 3 {
		return fmt.Errorf("%s is not a Chatkeep database", dataFile)
	}
	return err
}
