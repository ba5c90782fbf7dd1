package backup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/disk"
)

// The status is kept in files, as of their times of change, and not in the database:
// a restore must not bring an old one back, and a full disk mostly still takes an empty file.
const (
	runningFile       = "backup.running"
	failedFile        = "backup.failed" // holds the reason
	succeededFile     = "backup.succeeded"
	restoreFailedFile = "restore.failed" // holds the reason
)

const (
	// scheduledPrefix begins the names that PocketBase gives to scheduled backups.
	scheduledPrefix   = "@auto_pb_backup_"
	interruptedReason = "the server stopped, or its disk was full, before the backup was finished"
	// restoreFailureLifetime ends the warning for an admin who does not try again.
	restoreFailureLifetime = 24 * time.Hour
)

// Report says how backups have gone.
type Report struct {
	// Failure is that of the last scheduled backup, unless any backup has succeeded since.
	Failure     *Failure       `json:"failure"`
	LastSuccess types.DateTime `json:"lastSuccess"`
	// RestoreFailure is that of the last restore, if it was recent.
	RestoreFailure *Failure `json:"restoreFailure"`
	// Failures counts the scheduled backups that have failed in this process.
	Failures uint64 `json:"-"`
}

// Failure says when and why a backup or a restore failed.
type Failure struct {
	At     types.DateTime `json:"at"`
	Reason string         `json:"reason"`
}

// Status remembers how backups have gone, across restarts.
type Status struct {
	app core.App

	mu     sync.Mutex
	report Report
}

// NewStatus returns a Status that knows nothing until Load.
func NewStatus(app core.App) *Status { return &Status{app: app} }

// Load reads what earlier processes have left. A scheduled backup that was still running has failed.
func (s *Status) Load() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.warnIfUnsaved(disk.IgnoreMissing(os.Rename(s.path(runningFile), s.path(failedFile))))
	s.report.LastSuccess = s.changed(succeededFile)
	s.report.Failure = s.readFailure(failedFile, interruptedReason)
}

// readFailure returns the failure that a file notes, or nil if there is no file.
func (s *Status) readFailure(name, reasonIfEmpty string) *Failure {
	reason, err := os.ReadFile(s.path(name))
	if err != nil {
		return nil
	}
	return &Failure{s.changed(name), cmp.Or(string(reason), reasonIfEmpty)}
}

// Report returns the status. With no schedule, no scheduled backup is failing.
func (s *Status) Report() Report {
	s.mu.Lock()
	defer s.mu.Unlock()
	report := s.report
	if s.app.Settings().Backups.Cron == "" {
		report.Failure = nil
	}
	restore := s.readFailure(restoreFailedFile, "the cause is in the server's log")
	if restore != nil && time.Since(restore.At.Time()) < restoreFailureLifetime {
		report.RestoreFailure = restore
	}
	return report
}

// Track runs create, which makes the named backup, and notes the outcome.
// The failure of a manual backup is only returned, since its maker is waiting for it.
func (s *Status) Track(name string, create func() error) error {
	scheduled := strings.HasPrefix(name, scheduledPrefix)
	if scheduled {
		s.warnIfUnsaved(writeText(s.path(runningFile), ""))
	}
	err := create()
	if err == nil {
		s.noteSuccess()
	} else if scheduled {
		s.NoteFailure(fmt.Sprintf("%.500s", err))
	}
	return err
}

func (s *Status) noteSuccess() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.report.Failure, s.report.LastSuccess = nil, types.NowDateTime()
	s.warnIfUnsaved(errors.Join(
		disk.IgnoreMissing(os.Remove(s.path(runningFile))),
		disk.IgnoreMissing(os.Remove(s.path(failedFile))),
		writeText(s.path(succeededFile), ""),
	))
}

// NoteFailure records that a scheduled backup has failed.
func (s *Status) NoteFailure(reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.report.Failure = &Failure{types.NowDateTime(), reason}
	s.report.Failures++
	err := writeText(s.path(failedFile), reason)
	if err == nil { // or else the other file tells the next start
		err = disk.IgnoreMissing(os.Remove(s.path(runningFile)))
	}
	s.warnIfUnsaved(err)
}

func (s *Status) path(name string) string { return filepath.Join(s.app.DataDir(), name) }

// changed returns a file's time of change, which is zero if there is no file.
func (s *Status) changed(name string) types.DateTime {
	var at time.Time
	if info, err := os.Stat(s.path(name)); err == nil {
		at = info.ModTime()
	}
	date, _ := types.ParseDateTime(at) // it takes any time.Time
	return date
}

func (s *Status) warnIfUnsaved(err error) {
	if err != nil {
		s.app.Logger().Warn("The status of backups may not outlast a restart", "error", err)
	}
}
