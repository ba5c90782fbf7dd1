package hooks

import (
	"cmp"
	"database/sql"
	"errors"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/bots"
	"github.com/chatkeep/chatkeep/app/keys"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/share"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// bindUsers guards users' emails, passwords and roles, and gives each user a workspace of their own.
func bindUsers(a *app.App) {
	logins := []string{access.Users, core.CollectionNameSuperusers}
	a.OnRecordValidate(logins...).BindFunc(beforeWrite(func(_ core.App, login *core.Record) error {
		return access.CheckPasswordLength(login)
	}))
	a.OnRecordValidate(logins...).BindFunc(beforeWrite(access.CheckEmailIsFree))
	a.OnRecordAuthWithPasswordRequest(logins...).BindFunc(signInByEmail)
	onSaveRequest(a, access.Users, checkRequest(func(e *core.RecordRequestEvent) error {
		return access.ActorOf(e.Auth).CheckUserChange(access.AsUser(e.Record))
	}))
	onSaveRequest(a, access.Users, checkRequest(func(e *core.RecordRequestEvent) error {
		return access.CheckTimeZone(access.AsUser(e.Record))
	}))
	onSave(a, access.Users, storeDefaultRole)
	a.OnRecordCreate(access.Users).BindFunc(afterWrite(func(tx core.App, user *core.Record) error {
		return a.Chats.In(tx).AddFirstWorkspace(user.Id)
	}))
	a.OnRecordUpdate(access.Users).BindFunc(writeOnlyChanges)
	a.OnRecordUpdate(access.Users).BindFunc(inTransaction(keepAnOwner))
	a.OnRecordEnrich(access.Users).BindFunc(showEmailToAdmins)

	countChange := afterCommit(func(*core.Record) { a.LoginChanges.Add(1) })
	a.OnRecordAfterUpdateSuccess(logins...).BindFunc(countChange)
	a.OnRecordAfterDeleteSuccess(logins...).BindFunc(countChange)
}

// signInByEmail chooses the login as access.FindByEmail does.
func signInByEmail(e *core.RecordAuthWithPasswordRequestEvent) error {
	byEmail := slices.Contains(e.Collection.PasswordAuth.IdentityFields, core.FieldNameEmail) &&
		cmp.Or(e.IdentityField, core.FieldNameEmail) == core.FieldNameEmail
	if !byEmail {
		return e.Next()
	}
	login, err := access.FindByEmail(e.App, e.Collection.Name, e.Identity)
	if err == nil {
		e.Record = login
	} else if !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	return e.Next()
}

// storeDefaultRole fills in an empty role, which Role reads as member.
func storeDefaultRole(e *core.RecordEvent) error {
	user := access.AsUser(e.Record)
	user.SetRole(user.Role())
	return e.Next()
}

// writeOnlyChanges keeps a sign-in or a reset by mail, which save the user as they read them earlier,
// from undoing a suspension or bringing back an old token key.
func writeOnlyChanges(e *core.RecordEvent) error {
	e.Record.IgnoreUnchangedFields(true)
	return e.Next()
}

func keepAnOwner(e *core.RecordEvent) error {
	if len(records.Changed(e.Record, e.Record.Original(), "role", "suspended")) == 0 {
		return e.Next()
	}
	err := access.KeepingAnOwner(e.App, e.Next)
	if _, refused := errors.AsType[*problem.InvalidError](err); refused {
		return httpx.APIError(err)
	}
	return err
}

func showEmailToAdmins(e *core.RecordEnrichEvent) error {
	if access.ActorOf(e.RequestInfo.Auth).IsAdmin() {
		e.Record.IgnoreEmailVisibility(true)
	}
	return e.Next()
}

// bindPasswordChange ends the lasting access that someone could have set up with the
// old password, whoever changes it. Logins, with their streams and download tickets, end
// because PocketBase renews the user's token key. Share links stay: they show nothing new.
func bindPasswordChange(a *app.App) {
	endAccess := afterWrite(func(tx core.App, user *core.Record) error {
		if err := share.RevokeFeeds(tx, user.Id); err != nil {
			return err
		}
		if err := keys.RevokeAll(tx, user.Id); err != nil {
			return err
		}
		return bots.UnlinkAll(tx, user.Id)
	})
	a.OnRecordUpdate(access.Users).BindFunc(func(e *core.RecordEvent) error {
		const hash = core.FieldNamePassword + ":hash"
		if e.Record.GetString(hash) == e.Record.Original().GetString(hash) {
			return e.Next()
		}
		return endAccess(e)
	})
}
