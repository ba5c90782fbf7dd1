package records_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	validation "github.com/pocketbase/ozzo-validation/v4"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/chat/chattest"
	"github.com/chatkeep/chatkeep/app/records"
)

func write(db *chattest.DB, record *core.Record) error {
	return db.App.RunInTransaction(func(tx core.App) error { return records.Write(tx, record) })
}

func TestWriteAndByIDAgreeWithPocketBase(t *testing.T) {
	db := chattest.New(t)
	user := db.AddUser(access.Member)
	stored := func(save func(*core.Record) error) map[string]any {
		session, err := records.New[chat.Session](db.App)
		db.Must(err)
		session.Load(records.Fields{
			"owner": user.Id, "title": "Ünï 'code' ?", "pinned": true, "messageCount": 3, "origin": "user", "channel": "api",
			"metadata": records.Fields{"a": "b"}, "lastActivity": "2026-01-02 03:04:05.678Z",
		})
		db.Must(save(session.Record))
		theirs, err := db.App.FindRecordById(chat.Sessions, session.Id)
		db.Must(err)
		ours, err := records.ByID[chat.Session](db.App, session.Id)
		db.Must(err)
		fields := theirs.FieldsData()
		if ours.IsNew() || !reflect.DeepEqual(ours.FieldsData(), fields) ||
			!reflect.DeepEqual(ours.Original().FieldsData(), fields) {
			t.Errorf("ByID reads %v, and PocketBase %v", ours.FieldsData(), fields)
		}
		for _, name := range []string{"created", "updated", "arrivedAt"} {
			fields[name] = theirs.GetDateTime(name).IsZero()
		}
		delete(fields, "id")
		return fields
	}
	ours := stored(func(record *core.Record) error { return write(db, record) })
	theirs := stored(func(record *core.Record) error { return db.App.Save(record) })
	if !reflect.DeepEqual(ours, theirs) {
		t.Errorf("Write stores %v, and Save %v", ours, theirs)
	}
}

func TestAnUpdateWritesAndChecksOnlyWhatHasChanged(t *testing.T) {
	db := chattest.New(t)
	id := db.Ask(db.AddUser(access.Member).Actor(), chat.Prompt{Content: "Hello"}, "Hi").Session()
	read := func() *chat.Session {
		session, err := records.ByID[chat.Session](db.App, id)
		db.Must(err)
		return session
	}
	renamed, pinned, invalid := read(), read(), read()
	renamed.SetTitle("New")
	pinned.Set("pinned", true)
	db.Must(errors.Join(write(db, renamed.Record), write(db, pinned.Record)))
	if now := read(); now.Title() != "New" || !now.GetBool("pinned") {
		t.Errorf("one update has undone the other: %v", now.FieldsData())
	}

	invalid.Load(records.Fields{"title": strings.Repeat("x", 100_000), "owner": "nosuchuser00000"})
	failures, _ := errors.AsType[validation.Errors](write(db, invalid.Record))
	if len(failures) != 2 || failures["title"] == nil || failures["owner"] == nil {
		t.Errorf("the refusal is %v, want one of title and owner", failures)
	}
}

func TestASendIsAnnouncedInOrderAndOnlyOnceCommitted(t *testing.T) {
	db := chattest.New(t)
	user := db.AddUser(access.Member).Actor()
	var heard []string
	db.App.OnRecordAfterCreateSuccess().BindFunc(func(e *core.RecordEvent) error {
		heard = append(heard, e.Record.Collection().Name)
		return e.Next()
	})
	for _, outcome := range []error{errors.New("undone"), nil} {
		err := db.Chats.Transact(func(tx *chat.Store) error {
			_, err := tx.Send(user, chat.Prompt{Content: "Hello"})
			db.Must(err)
			return outcome
		})
		if !errors.Is(err, outcome) {
			t.Fatal(err)
		}
	}
	if got := strings.Join(heard, " "); got != "sessions messages tasks" {
		t.Errorf("the hooks heard of %q", got)
	}
}
