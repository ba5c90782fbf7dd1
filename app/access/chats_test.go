package access_test

import (
	"fmt"
	"testing"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/chat/chattest"
)

func TestWhoMayDoWhatToAChat(t *testing.T) {
	ann, admin := access.Actor{ID: "ann", Role: access.Member}, access.Actor{ID: "ada", Role: access.Admin}
	anns := access.Chat{Owner: "ann", Channel: "web"}
	keptOut := access.Actor{ID: "ada", Role: access.Owner, KeptOut: true}
	for name, c := range map[string]struct {
		actor access.Actor
		chat  access.Chat
		want  string // the first letters of read, change, delete and send
	}{
		"its owner":                     {ann, anns, "rcds"},
		"another member":                {access.Actor{ID: "bob", Role: access.Member}, anns, ""},
		"an admin":                      {admin, anns, "r"},
		"the server":                    {access.Server, anns, "rcds"},
		"a guest, at an ownerless chat": {access.Actor{}, access.Chat{}, ""},
		"an admin, at an ownerless one": {admin, access.Chat{Channel: "slack"}, "rd"},
		"its owner, at a bot's":         {ann, access.Chat{Owner: "ann", Channel: "telegram"}, "rcds"},
		"its owner, at a group's":       {ann, access.Chat{Owner: "ann", Channel: "telegram", Group: true}, "rcd"},
		"its owner, at a reported one":  {ann, access.Chat{Owner: "ann", Reported: true}, "r"},
		"an admin, at a reported one":   {admin, access.Chat{Owner: "ann", Reported: true}, "rd"},
		"the server, at a reported one": {access.Server, access.Chat{Reported: true}, "rcd"},
		"a member, at the admins' own":  {ann, access.Chat{ForAdmins: true, Reported: true}, ""},

		"one kept out":                 {keptOut, anns, ""},
		"one kept out, at their own":   {keptOut, access.Chat{Owner: "ada"}, "rcds"},
		"one kept out, at a visitor's": {keptOut, access.Chat{Owner: "vi", ByVisitor: true}, "r"},
		"one kept out, at nobody's":    {keptOut, access.Chat{Channel: "slack"}, "rd"},
	} {
		got := ""
		for i, allowed := range []bool{
			c.actor.CanRead(c.chat), c.actor.CheckChange(c.chat) == nil,
			c.actor.CheckRemove(c.chat) == nil, c.actor.CheckSend(c.chat) == nil,
		} {
			if allowed {
				got += "rcds"[i : i+1]
			}
		}
		if got != c.want {
			t.Errorf("%s may %q, want %q", name, got, c.want)
		}
	}
}

// The collections' rules have to stand in migrations, so this holds them and the SQL to the Go policy.
func TestRulesAndSQLAgreeWithThePolicy(t *testing.T) {
	db := chattest.New(t)
	ann, admin := db.AddUser(access.Member), db.AddUser(access.Admin)
	readers := []*core.Record{nil, ann.Record, db.AddUser(access.Member).Record, admin.Record, db.AddUser(access.Owner).Record}

	// The setting lives on each user, so one database can hold readers of both kinds.
	keptOut := db.AddUser(access.Admin)
	_, err := access.SetAdminsReadChats(db.App, false)
	db.Must(err)
	_, err = db.App.DB().NewQuery(`UPDATE users SET membersChats = ''`).Execute()
	db.Must(err)
	for _, user := range []*access.User{keptOut, db.AddUser(access.Owner), db.AddUser(access.Member)} {
		db.Must(access.CopyChatPolicy(db.App, user.Record))
		db.Must(db.App.Save(user))
		readers = append(readers, user.Record)
	}

	for _, kind := range []access.Chat{
		{Owner: ann.Id}, {Owner: admin.Id}, {Owner: keptOut.Id}, {}, {ForAdmins: true},
		{Owner: db.AddUser(access.Visitor).Id, ByVisitor: true},
	} {
		session, err := db.Chats.CreateSession(func(s *chat.Session) {
			s.SetOwner(kind.Owner)
			s.SetForAdmins(kind.ForAdmins)
			s.SetKey("key")
			if kind.ByVisitor {
				s.SetExternalUser("customer")
			}
		})
		db.Must(err)
		prompt := db.Ask(access.Server, chat.Prompt{Session: session.Id, Content: "Hello"}, "Hi")
		task, err := db.Chats.Task(access.Server, prompt.Task())
		db.Must(err)
		inChat := map[*core.Record]string{session.Record: "", task.Record: "", prompt.Record: chat.RoleUser}
		for _, role := range []string{chat.RoleTool, chat.RoleSystem, chat.RoleSummary} {
			message, err := db.Chats.NewMessage()
			db.Must(err)
			message.SetSession(session.Id)
			message.SetRole(role)
			db.Must(db.Chats.Import(message))
			inChat[message.Record] = role
		}

		for _, auth := range readers {
			actor := access.ActorOf(auth)
			who := fmt.Sprintf("%+v at %+v", actor, kind)
			for record, role := range inChat {
				want := actor.CanRead(session.Access()) && actor.CanSeeRole(role)
				for _, rule := range []*string{record.Collection().ListRule, record.Collection().ViewRule} {
					got, err := db.App.CanAccessRecord(record, &core.RequestInfo{Auth: auth}, rule)
					db.Must(err)
					if got != want {
						t.Errorf("%s: the rule of %s says %v for the role %q", who, record.TableName(), got, role)
					}
				}
			}
			own, err := db.App.CountRecords(chat.Sessions, dbx.HashExp{"id": session.Id}, actor.OwnChats())
			db.Must(err)
			if (own == 1) != actor.Owns(session.Access()) {
				t.Errorf("%s: OwnChats finds %d", who, own)
			}
			readable, err := db.App.CountRecords(chat.Sessions, dbx.HashExp{"id": session.Id}, actor.ReadableChats())
			db.Must(err)
			if (readable == 1) != actor.CanRead(session.Access()) {
				t.Errorf("%s: ReadableChats finds %d", who, readable)
			}
		}
	}
}

func TestTheLastOwnerStays(t *testing.T) {
	db := chattest.New(t)
	first := db.AddUser(access.Owner)
	demote := func(tx core.App) error {
		first.SetRole(access.Member)
		return access.KeepingAnOwner(tx, func() error { return tx.Save(first) })
	}
	if db.App.RunInTransaction(demote) == nil {
		t.Error("the only owner may go")
	}
	db.AddUser(access.Owner)
	db.Must(db.App.RunInTransaction(demote))
}
