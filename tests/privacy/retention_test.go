package privacy_test

import (
	"testing"
	"time"

	"github.com/pocketbase/pocketbase/tools/types"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestRetentionGivesNoticeUnlessASuperuserSweeps(t *testing.T) {
	const week = 7 * 24 * time.Hour
	w := &world{t: t, server: h.Start(t, h.NewModel(t).Env())}
	owner, root := w.server.Owner(), w.server.Superuser()
	old, recent := owner.Ask("", annsWord).Session, owner.Ask("", "Recent").Session
	root.Update("sessions", old, h.Fields{"lastActivity": "2020-01-01 00:00:00Z", "pinned": true}).OK()
	deadline := func(id string) string { return owner.Transcript(id).Str("session.expiresAt") }
	wantIn := func(what, date string, from time.Time, after time.Duration) {
		t.Helper()
		parsed, _ := types.ParseDateTime(date)
		if at := parsed.Time().Add(-after); at.Before(from.Add(-time.Second)) || at.After(time.Now()) {
			t.Errorf("%s is %q, want %v from now", what, date, after)
		}
	}
	h.Equal(t, "the deadline without retention", deadline(old), "")

	began := time.Now()
	w.restart("CHATKEEP_RETENTION", "720h")
	notice := deadline(old)
	wantIn("the old chat's deadline", notice, began, week)
	wantIn("the recent chat's deadline", deadline(recent), began.Add(-h.Patience), 720*time.Hour)
	w.restart("CHATKEEP_RETENTION", "1440h")
	h.Equal(t, "the notice after a restart with a longer time", deadline(old), notice)
	began = time.Now()
	w.restart("CHATKEEP_RETENTION", "24h")
	wantIn("the recent chat's deadline under a shorter time", deadline(recent), began, week)
	if deadline(old) <= notice {
		t.Error("a shorter time gave no new notice")
	}

	root.Post("/api/crons/retentionSweep", nil).OK()
	h.Eventually(t, "the old chat to go", func() bool { return owner.View("sessions", old).Status == 404 })
	owner.View("sessions", recent).OK()
	h.Eventually(t, "its messages to go", func() bool { return root.List("messages", "").Num("totalItems") == 2 })
}
