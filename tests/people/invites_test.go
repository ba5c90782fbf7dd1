package people

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pocketbase/pocketbase/tools/types"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestAnInviteMakesOneAccount(t *testing.T) {
	w := start(t)
	sales := w.addGroup("Sales", w.owner.ID)
	w.addGroup("Legal")
	token := invite(w.owner, h.Fields{"email": " Ann@Example.com", "role": "admin", "groups": []string{sales, "legal"}})

	listed := w.owner.Get(invitesPath).OK()
	expiry, _ := types.ParseDateTime(listed.Str("items.0.expiresAt"))
	h.Equal(t, "days left", time.Until(expiry.Time()).Round(time.Hour), 7*24*time.Hour)
	offer := w.check(token).OK().Get("[email,role,needsPassword]").Raw
	h.Equal(t, "the offer", offer, `["Ann@Example.com","admin",true]`)
	h.Equal(t, "the list has the token", strings.Contains(listed.Body, token), false)

	// None of these uses the invite up.
	wantRefusal(t, w.accept(token, "bob@example.com"), 400, "another email")
	refused := map[string]string{"short": "at least 8", strings.Repeat("é", 50): "at most 71", "": "blank"}
	for password, words := range refused {
		res := w.Guest().Post(invitesPath+"/accept", h.Fields{"token": token, "password": password})
		wantRefusal(t, res, 400, words)
	}
	wantRefusal(t, w.accept(token+"X", ""), 403, "used or revoked")
	wantRefusal(t, w.accept("", ""), 403, "used or revoked")

	id := w.Guest().Post(invitesPath+"/accept", h.Fields{
		"token": token, "email": "ann@example.COM", "password": h.Password, "name": " Ann ",
		"role": "owner", "externalId": "U1", "id": h.NewID(),
	}).OK().Str("id")
	account := w.signIn("ann@example.com").OK().Get("record.[id,email,name,role,externalId,verified]").Raw
	h.Equal(t, "the account", account, `["`+id+`","Ann@Example.com","Ann","admin","",true]`)
	h.Equal(t, "her groups", w.groupsOf(id), "Legal Sales")
	h.Equal(t, "the owner's groups", w.groupsOf(w.owner.ID), "Sales")
	wantRefusal(t, w.accept(token, ""), 403, "used or revoked")
	wantRefusal(t, w.owner.Post(invitesPath, h.Fields{"email": "ANN@example.com"}), 400, "has an account")
	h.Equal(t, "audit rows", w.count("audit WHERE action IN ('invites.create', 'invites.accept')"), 2)

	open := invite(w.owner, nil)
	wantRefusal(t, w.accept(open, "ANN@example.com"), 400, "unique")
	statuses := make([]int, 4)
	var racers sync.WaitGroup
	for i := range statuses {
		racers.Go(func() {
			login := h.Fields{"token": open, "email": fmt.Sprintf("racer%d@example.com", i), "password": h.Password}
			res, _ := w.Guest().Try(http.MethodPost, invitesPath+"/accept", login) // a failure shows as status 0
			statuses[i] = res.Status
		})
	}
	racers.Wait()
	slices.Sort(statuses)
	h.Equal(t, "the racers' answers", statuses, []int{200, 403, 403, 403})
	h.Equal(t, "winners", w.count("users WHERE email LIKE 'racer%' AND role = 'member' AND NOT verified"), 1)

	unused := invite(w.owner, nil)
	w.Stop()
	for _, secret := range []string{token, open, unused} {
		h.Equal(t, "files with a token", w.FilesWith(secret), nil)
		h.Equal(t, "the log has a token", strings.Contains(w.Output(), secret), false)
	}
}

func TestAnInviteGivesNoMoreThanItsInviterCould(t *testing.T) {
	w := start(t)
	admin, second := w.Admin(), w.Admin()
	wantRefusal(t, admin.Post(invitesPath, h.Fields{"role": "admin"}), 403, "only an owner")
	wantRefusal(t, admin.Post(invitesPath, h.Fields{"role": "owner"}), 403, "only an owner")
	wantRefusal(t, w.owner.Post(invitesPath, h.Fields{"role": "visitor"}), 400, "member, admin or owner")
	wantRefusal(t, admin.Post(invitesPath, h.Fields{"mail": "ann@example.com"}), 400, "no field")
	wantRefusal(t, admin.Post(invitesPath, h.Fields{"email": "ann"}), 400, "email")
	wantRefusal(t, admin.Post(invitesPath, h.Fields{"groups": []string{"Nobody"}}), 400, "no group")
	w.Guest().Post(invitesPath, nil).Want(401)
	admin.List("invites", "").Want(403)

	revoked := w.owner.Post(invitesPath, h.Fields{"role": "admin"}).OK()
	admin.Do(http.MethodDelete, invitesPath+"/"+revoked.Str("id"), nil).Want(403)
	w.owner.Do(http.MethodDelete, invitesPath+"/"+revoked.Str("id"), nil).OK()
	_, token, _ := strings.Cut(revoked.Str("url"), "#")
	wantRefusal(t, w.accept(token, "late@example.com"), 403, "used or revoked")

	token = invite(w.Superuser(), h.Fields{"role": "owner"})
	w.check(token).OK()
	w.exec("UPDATE invites SET expiresAt = ?", types.NowDateTime().Add(-time.Second).String())
	wantRefusal(t, w.accept(token, "late@example.com"), 403, "expired")

	setRole := func(role string) { w.owner.Update("users", admin.ID, h.Fields{"role": role}).OK() }
	setRole("owner")
	forAdmin, forMember := invite(admin, h.Fields{"role": "admin"}), invite(admin, nil)
	setRole("admin")
	w.check(forAdmin).Want(403)
	w.check(forMember).OK()
	setRole("member")
	admin.Post(invitesPath, nil).Want(403)
	admin.Get(invitesPath).Want(403)
	setRole("owner")
	w.check(forAdmin).Want(403)
	w.check(forMember).Want(403)

	token = invite(admin, nil)
	suspend(w.owner, admin.ID, true).OK()
	suspend(w.owner, admin.ID, false).OK()
	w.check(token).Want(403)

	token = invite(second, nil)
	password := h.Fields{"password": h.Password, "passwordConfirm": h.Password}
	w.owner.Update("users", second.ID, password).OK()
	w.check(token).Want(403)

	token = invite(w.SignIn("users", second.Email), nil)
	w.owner.Delete("users", second.ID).OK()
	w.check(token).Want(403)

	// Someone who got an account in another way, and then left, cannot come back with their old invite.
	token = invite(w.owner, h.Fields{"email": "Leaver@example.com"})
	password["email"] = "leaver@example.com"
	w.owner.Delete("users", w.owner.Create("users", password).OK().Str("id")).OK()
	w.check(token).Want(403)
}

func TestAnInviteGivesNoPasswordWhereThoseAreOff(t *testing.T) {
	w := start(t)
	w.configureUsers(h.Fields{"passwordAuth": h.Fields{"enabled": false}})
	token := invite(w.owner, nil)
	h.Equal(t, "it needs a password", w.check(token).OK().Get("needsPassword").Bool(), false)
	h.Equal(t, "the answer has a login", w.accept(token, "ann@example.com").OK().Get("token").Exists(), false)
	w.configureUsers(h.Fields{"passwordAuth": h.Fields{"enabled": true}})
	w.signIn("ann@example.com").Want(400)
}
