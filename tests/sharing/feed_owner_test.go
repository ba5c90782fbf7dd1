package sharing

import (
	"net/http"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestAnAdminFollowsOnePersonUntilDemoted(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.NewModel(t).Env())
	ann, bob, admin := server.Member(), server.Member(), server.Admin()
	ann.Ask("", "hers")
	bob.Ask("", "his")
	admin.Ask("", "own")

	follow(bob, "owner="+ann.ID).Want(http.StatusForbidden)
	feed := follow(admin, "owner="+ann.ID).OK()
	wantTitles(t, feed, "hers")
	server.Owner().Update("users", admin.ID, fields{"role": "member"}).OK()
	wantTitles(t, feed)
}
