package inprocess_test

import (
	"context"
	"testing"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/config"
	"github.com/chatkeep/chatkeep/app/expiry"
	"github.com/chatkeep/chatkeep/app/records"
)

func TestRetentionDeletesAChatAtTheDeadlineThatItShows(t *testing.T) {
	const day = 24 * time.Hour
	w := newWorldWith(t, config.Config{Retention: 30 * day})
	now := time.Now()
	add := func(idle time.Duration, fill func(*chat.Session)) string {
		session, err := w.Chats.CreateSessionFor(w.ann, func(s *chat.Session) {
			s.SetLastActivity(records.Date(now.Add(-idle)))
			fill(s)
		})
		w.must(err)
		return session.Id
	}
	plain := func(*chat.Session) {}
	earlier := add(400*day, plain)
	_, err := w.Chats.StartRetention(time.Now().Add(time.Millisecond))
	w.must(err)
	time.Sleep(2 * time.Millisecond)

	lastDays := map[string]int{
		earlier:            7,
		add(0, plain):      30,
		add(10*day, plain): 20,
		add(20*day, func(s *chat.Session) { s.SetPinned(true); s.SetArchived(true) }):      10,
		add(400*day, func(s *chat.Session) { s.SetCreated(s.LastActivity()) }):             7, // as an import does
		add(400*day, func(s *chat.Session) { s.SetEditedAt(records.Date(now.Add(-day))) }): 29,
	}
	replying := add(0, plain)
	w.send(replying)
	for id, days := range lastDays {
		session, err := w.Chats.Session(w.ann, id)
		w.must(err)
		if shown := session.GetDateTime("expiresAt").Time().Sub(now).Round(day); shown != time.Duration(days)*day {
			t.Errorf("a deadline in %d days is shown as in %v", days, shown)
		}
	}
	for today := range 32 {
		noon := now.Add(time.Duration(today)*day + day/2)
		w.must(expiry.Retention{App: w.App, Chats: w.Chats, Now: noon}.Sweep(context.Background()))
		for id, days := range lastDays {
			if _, err := w.Chats.Session(w.ann, id); (err == nil) != (today < days) {
				t.Errorf("on day %d, reading the chat with %d days gives %v", today, days, err)
			}
		}
	}
	if _, err := w.Chats.Session(w.ann, replying); err != nil {
		t.Errorf("the chat with an unfinished reply: %v", err)
	}
}

func TestASendDuringTheRetentionSweepKeepsItsChat(t *testing.T) {
	w := newWorldWith(t, config.Config{Retention: time.Hour})
	var ids []string
	for _, idle := range []time.Duration{3 * time.Hour, 2 * time.Hour} {
		session, err := w.Chats.CreateSessionFor(w.ann, func(s *chat.Session) {
			s.SetLastActivity(records.Date(time.Now().Add(-idle)))
		})
		w.must(err)
		ids = append(ids, session.Id)
	}
	// Both chats have been listed by the time that the first is deleted.
	w.OnRecordAfterDeleteSuccess(chat.Sessions).BindFunc(func(e *core.RecordEvent) error {
		w.must(w.Chats.EndTask(w.send(ids[1]), chat.Ending{Status: chat.Completed, Fill: func(*chat.Message) {}}))
		return e.Next()
	})
	w.must(expiry.Retention{App: w.App, Chats: w.Chats, Now: time.Now(), SkipNotice: true}.Sweep(context.Background()))
	for i, id := range ids {
		if _, err := w.Chats.Session(access.Server, id); (err == nil) != (i == 1) {
			t.Errorf("reading chat %d gives %v", i, err)
		}
	}
}
