package inprocess_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/expiry"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const ttl = time.Hour

func (w world) quickChat(fields records.Fields) string {
	session, err := w.Chats.StartSession(w.ann, records.Fields{"quick": true})
	w.must(err)
	_, err = w.Chats.UpdateSession(access.Server, session.Id, fields)
	w.must(err)
	return session.Id
}

// age makes everything that has happened in a chat so far lie this far back.
func (w world) age(session string, by time.Duration) {
	w.must(w.Chats.Edit(session, func(e *chat.Edit) error {
		e.Session.SetLastActivity(records.Date(time.Now().Add(-by)))
		e.Session.SetEditedAt(types.DateTime{})
		return nil
	}))
}

func (w world) sweep() { w.must(expiry.Sweep(w.Context(), w.App, w.Chats, time.Now())) }

func (w world) has(session string) bool {
	_, err := w.Chats.Session(access.Server, session)
	if !errors.Is(err, problem.ErrNotFound) {
		w.must(err)
	}
	return err == nil
}

func TestEachCondition(t *testing.T) {
	w := newWorld(t, ttl)
	finish := func(task string) {
		w.must(w.Chats.EndTask(task, chat.Ending{Status: chat.Completed, Fill: func(*chat.Message) {}}))
	}
	update := func(actor access.Actor, fields records.Fields) func(string) {
		return func(id string) {
			_, err := w.Chats.UpdateSession(actor, id, fields)
			w.must(err)
		}
	}
	var lateTask string
	cases := []struct {
		name          string
		fields        records.Fields
		long, lately  func(session string) // what happened long ago, and just now
		expires       bool
		showsDeadline bool
	}{
		{name: "never got a message", expires: true, showsDeadline: true},
		{name: "idle", long: func(id string) { finish(w.send(id)) }, expires: true, showsDeadline: true},
		{name: "queued for too long", long: func(id string) { w.send(id) }, expires: true, showsDeadline: true},
		{
			name: "summarized by a job", expires: true, showsDeadline: true,
			lately: update(access.Server, records.Fields{"summary": "Hi"}),
		},
		{
			name: "named by the model", expires: true, showsDeadline: true,
			lately: func(id string) { w.must(w.Chats.NameSession(id, "Hi")) },
		},
		{name: "ordinary", fields: records.Fields{"quick": false}},
		{name: "from an automation", fields: records.Fields{"origin": "automation"}},
		{name: "from configuration", fields: records.Fields{"origin": "config"}},
		{name: "in a workflow", fields: records.Fields{"workflow": "onboarding"}},
		{name: "archived", fields: records.Fields{"archived": true}},
		{name: "pinned", fields: records.Fields{"pinned": true}},
		{name: "replying", showsDeadline: true, long: func(id string) {
			w.must(w.Chats.UpdateTask(w.send(id), func(task *chat.Task) { task.SetStatus(chat.Running) }))
		}},
		{name: "written in lately", lately: func(id string) { w.send(id) }, showsDeadline: true},
		{
			name: "answered lately", showsDeadline: true,
			long:   func(id string) { lateTask = w.send(id) },
			lately: func(string) { finish(lateTask) },
		},
		{name: "renamed lately", lately: update(w.ann, records.Fields{"title": "Mine"}), showsDeadline: true},
	}
	for _, c := range cases {
		id := w.quickChat(c.fields)
		if c.long != nil {
			c.long(id)
		}
		w.age(id, ttl+time.Minute)
		if c.lately != nil {
			c.lately(id)
		}
		session, err := w.Chats.Session(w.ann, id)
		w.must(err)
		if shown := !session.GetDateTime("expiresAt").IsZero(); shown != c.showsDeadline {
			t.Errorf("a chat that is %s shows a deadline: %t", c.name, shown)
		}
		w.sweep()
		if w.has(id) == c.expires {
			t.Errorf("a chat that is %s was deleted: %t", c.name, !c.expires)
		}
	}
}

func TestNothingExpiresEarlyOrWithoutATTL(t *testing.T) {
	for ttl, idle := range map[time.Duration]time.Duration{ttl: ttl - time.Minute, 0: 1000 * ttl} {
		w := newWorld(t, ttl)
		id := w.quickChat(nil)
		w.age(id, idle)
		w.sweep()
		if !w.has(id) {
			t.Errorf("with a TTL of %s, a chat idle for %s was deleted", ttl, idle)
		}
	}
}

func TestSweepGoesOldestFirstThroughWhateverHappensMeanwhile(t *testing.T) {
	w := newWorld(t, ttl)
	ids := map[string]string{}
	for i, name := range []string{"last", "gone", "used", "stuck", "first"} {
		ids[name] = w.quickChat(nil)
		w.age(ids[name], time.Duration(i+2)*ttl)
	}
	var deleted []string
	w.OnRecordDelete(chat.Sessions).BindFunc(func(e *core.RecordEvent) error {
		if e.Record.Id == ids["stuck"] {
			return errors.New("the disk hiccups")
		}
		return e.Next()
	})
	w.OnRecordAfterDeleteSuccess(chat.Sessions).BindFunc(func(e *core.RecordEvent) error {
		deleted = append(deleted, e.Record.Id)
		if e.Record.Id == ids["first"] {
			w.send(ids["used"])
			gone, err := w.Chats.Session(access.Server, ids["gone"])
			w.must(err)
			w.must(w.Chats.DeleteSession(gone))
		}
		return e.Next()
	})

	w.sweep()
	if want := []string{ids["first"], ids["gone"], ids["last"]}; !slices.Equal(deleted, want) {
		t.Errorf("deleted %v, want %v of %v", deleted, want, ids)
	}
}

func TestAListingErrorDeletesNothing(t *testing.T) {
	w := newWorld(t, ttl)
	id := w.quickChat(nil)
	w.age(id, 2*ttl)
	rename := func(from, to string) {
		_, err := w.DB().RenameTable(from, to).Execute()
		w.must(err)
	}

	rename("sessions", "mislaid")
	err := expiry.Sweep(t.Context(), w.App, w.Chats, time.Now())
	rename("mislaid", "sessions")
	if err == nil || !w.has(id) {
		t.Errorf("error %v; the chat is there: %t", err, w.has(id))
	}
}
