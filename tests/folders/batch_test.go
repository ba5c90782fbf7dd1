package folders

import (
	"net/http"
	"slices"
	"testing"
	"time"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func change(user *h.Client, changes ...h.Fields) h.Response {
	return user.Post("/api/chat/sessions/batch", h.Fields{"changes": changes})
}

func TestABatchAccountsForEveryChat(t *testing.T) {
	t.Parallel()
	server := h.Start(t)
	ann, bob, admin := server.Member(), server.Member(), server.Admin()
	folder, bobs := add(ann, "folders", h.Fields{"name": "Trips"}), add(bob, "sessions", nil)
	var changes []h.Fields
	for range 30 {
		changes = append(changes, h.Fields{"id": add(ann, "sessions", nil), "folder": folder})
	}
	hers := add(ann, "sessions", nil)
	changes = slices.Insert(changes, 10,
		h.Fields{"id": bobs, "deleted": true}, h.Fields{"id": bobs, "archived": true},
		h.Fields{"id": hers, "archived": true, "folder": "gone"}, h.Fields{"id": hers},
	)

	for range 2 { // a repeat changes nothing more
		result := change(ann, changes...).OK()
		h.Equal(t, "changed", result.Strs("items.#.folder"), slices.Repeat([]string{folder}, 30))
		h.Equal(t, "refused", result.Strs("refused.#.reason"), []string{
			"there is no such chat", "there is no such chat", "there is no such folder",
			"give either deleted, or some of workspace, folder, archived and quick",
		})
	}
	h.Equal(t, "in the folder", ann.Get("/api/chat/sessions?folder="+folder).Num("totalItems"), 30)
	h.Equal(t, "an admin's delete", change(admin, h.Fields{"id": bobs, "deleted": true}).OK().Str("refused.0.reason"),
		"only its owner can change this chat")
	h.Equal(t, "his chat", bob.View("sessions", bobs).Str("[archived,deleteAt]"), `[false,""]`)
	h.Equal(t, "her refused chat", ann.View("sessions", hers).Str("archived"), "false")

	change(ann).Want(http.StatusBadRequest)
	change(ann, slices.Repeat(changes[:1], 501)...).Want(http.StatusBadRequest)
	change(ann, h.Fields{"id": hers, "deleted": "yes"}).Want(http.StatusBadRequest)
}

func TestADeleteOutlivesACrashUnlessItIsUndoneOrTheChatIsUsed(t *testing.T) {
	t.Parallel()
	server := h.Start(t, h.NewModel(t).Env())
	ann := server.Member()
	doomed, undone, used := ann.Ask("", "One").Session, ann.Ask("", "Two").Session, ann.Ask("", "Three").Session
	ann.Update("sessions", undone, h.Fields{"deleteAt": "2020-01-01 00:00:00Z"}).OK()
	h.Equal(t, "a date of the user's own", ann.View("sessions", undone).Str("deleteAt"), "")

	result := change(ann,
		h.Fields{"id": doomed, "deleted": true}, h.Fields{"id": undone, "deleted": true},
		h.Fields{"id": used, "deleted": true},
	).OK()
	due, err := time.Parse("2006-01-02 15:04:05.000Z", result.Str("items.2.deleteAt"))
	if err != nil {
		t.Fatal(err)
	}
	change(ann, h.Fields{"id": undone, "deleted": false}).OK()
	ann.Ask(used, "Wait")
	server.Kill()
	time.Sleep(time.Until(due))
	server.Start()

	h.Eventually(t, "the delete", func() bool { return ann.View("sessions", doomed).Status == http.StatusNotFound })
	h.Equal(t, "the undone chat", ann.Transcript(undone).OK().Num("items.#"), 2)
	h.Equal(t, "the used chat", ann.Transcript(used).OK().Str("[items.#,session.deleteAt]"), `[4,""]`)
	h.Equal(t, "a late undo", change(ann, h.Fields{"id": doomed, "deleted": false}).OK().Str("refused.0.reason"),
		"there is no such chat")
}
