package review

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func wantChats(t *testing.T, c *harness.Client, query string, ids ...string) {
	t.Helper()
	list := c.Get("/api/chat/sessions?" + query).OK()
	wantList(t, query, list.Strs("items.#.id"), ids...)
	if list.Num("totalItems") != len(ids) {
		t.Errorf("%s: totalItems is %d, want %d", query, list.Num("totalItems"), len(ids))
	}
}

// sample is three of Ann's chats, on three days of March, and an internal one.
type sample struct {
	history
	ann, admin              *harness.Client
	happy, angry, plain     string
	happyReply, angryRating string
}

func newSample(t *testing.T) sample {
	s := sample{history: history{harness.Start(t)}}
	s.ann, s.admin = s.Member(), s.Admin()
	reply := func(session, day string, with fields) string {
		with["session"], with["role"], with["sentAt"] = session, "assistant", "2026-03-"+day+" 12:00:00Z"
		return s.add(with)
	}
	s.happy = s.chat(s.ann, fields{"channel": "web", "insights": fields{"topics": []string{"Billing", "refunds"}, "sentiment": "positive", "resolved": true}})
	s.angry = s.chat(s.ann, fields{"channel": "slack"})
	s.plain = s.chat(s.ann, fields{"channel": "web"})
	reply(s.chat(s.ann, fields{"channel": "internal"}), "03", fields{"content": "invoice", "status": "failed"})
	s.Superuser().Update("sessions", s.angry, fields{"insights": fields{"topics": []string{"billing"}, "sentiment": "negative", "resolved": false}}).OK()

	s.happyReply = reply(s.happy, "01", fields{"content": "invoice sent", "status": "completed", "resumedAt": []int{3}, "usage": fields{"inputTokens": 10, "outputTokens": 5}})
	failed := reply(s.angry, "02", fields{"content": "invoice lost", "status": "failed", "usage": fields{"inputTokens": 7, "outputTokens": 1}})
	reply(s.plain, "03", fields{"content": "hello", "status": "completed", "resumedAt": []int{}})
	s.ann.Create("feedback", fields{"message": s.happyReply, "rating": 1}).OK()
	s.angryRating = s.admin.Create("feedback", fields{"message": failed, "rating": -1}).OK().Str("id")
	return s
}

func TestFilters(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	for query, want := range map[string][]string{
		"":                             {s.plain, s.angry, s.happy},
		"q=invo":                       {s.angry, s.happy},
		"q=invoice&channel=web":        {s.happy},
		"q=invoice&sentiment=negative": {s.angry},
		"q=nowhere":                    nil,
		"rating=1":                     {s.happy},
		"sentiment=positive":           {s.happy},
		"resolved=false":               {s.angry},
		"topic=BILLING":                {s.angry, s.happy},
		"topic=Billing+":               {s.angry, s.happy},
		"topic=billing&resolved=true":  {s.happy},
		"rating=1&sentiment=negative":  nil,
		"rating=1&sentiment=positive&resolved=true": {s.happy},
		"topic=billing&channel=slack":               {s.angry},
		"topic=billing&from=2026-03-02":             {s.angry},
		"topic=bill":                                nil,
		"reply=failed":                              {s.angry},
		"reply=recovered":                           {s.happy},
		"from=2026-03-02&to=2026-03-03":             {s.angry},
		"to=2026-03-02T13:00:00%2B02:00":            {s.happy},
		"topic=billing&archived=true":               nil,
		"topic=billing&workspace=whatever":          nil,
	} {
		wantChats(t, s.ann, query, want...)
		wantChats(t, s.admin, "scope=all&"+query, want...)
	}
	wantChats(t, s.admin, "scope=all&rating=-1", s.angry)
	wantChats(t, s.ann, "rating=-1") // the admin's rating is not hers to see
	if row := s.admin.Get("/api/chat/sessions?scope=all&rating=-1").At("items.0"); row.Num("thumbsDown") != 1 || row.Str("ownerName") != s.ann.Email {
		t.Errorf("the admin's row is %s", row.Raw)
	}
	for _, query := range []string{"rating=5", "sentiment=glad", "resolved=maybe", "from=yesterday", "reply=lost"} {
		name, _, _ := strings.Cut(query, "=")
		if res := s.ann.Get("/api/chat/sessions?" + query).Want(http.StatusBadRequest); !strings.Contains(res.Str("message"), name) {
			t.Errorf("%s: the error does not name the parameter: %s", query, res.Body)
		}
	}
}

func TestFiltersFollowChanges(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	s.ann.Create("feedback", fields{"message": s.happyReply, "rating": -1}).OK()
	s.admin.Delete("feedback", s.angryRating).OK()
	wantChats(t, s.admin, "scope=all&rating=1")
	wantChats(t, s.admin, "scope=all&rating=-1", s.happy)

	s.say(s.happy, "user", "one more thing")
	wantChats(t, s.admin, "scope=all&topic=billing", s.happy, s.angry)
	s.ann.Update("sessions", s.happy, fields{"archived": true}).OK()
	wantChats(t, s.admin, "scope=all&topic=billing&archived=true", s.happy)
	s.ann.Delete("sessions", s.angry).OK()
	wantChats(t, s.admin, "scope=all&topic=billing")
}

func TestCountsStop(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	_, err := server.DB("data.db").Exec(`
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10020)
		INSERT INTO sessions (title, channel, lastActivity) SELECT iif(i <= 201, 'marten', ''), 'api', strftime('%Y-%m-%d %H:%M:%fZ', i, 'unixepoch') FROM n`)
	if err != nil {
		t.Fatal(err)
	}
	if output, err := server.Run("reindex"); err != nil {
		t.Fatal(err, output)
	}
	for query, want := range map[string]string{"page=1": "10000 true", "page=2": "10020 false", "q=marten": "201 false"} {
		list := server.Owner().Get("/api/chat/sessions?scope=all&" + query).OK()
		if got := list.Str("totalItems") + " " + list.Str("totalCapped"); got != want {
			t.Errorf("%s: the total is %s, want %s", query, got, want)
		}
	}
}

func TestOverview(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	agent := s.ann.View("sessions", s.happy).Str("agent")
	got := s.admin.Get("/api/chat/overview?from=2026-03-01&to=2026-03-08").OK()
	for path, want := range map[string]string{
		"days":      `[{"day":0,"channel":"web","chats":1},{"day":1,"channel":"slack","chats":1},{"day":2,"channel":"web","chats":1}]`,
		"ratings":   fmt.Sprintf(`[{"agent":%q,"up":1,"down":1}]`, agent),
		"tokens":    fmt.Sprintf(`[{"agent":%q,"input":17,"output":6}]`, agent),
		"sentiment": `[{"value":"negative","chats":1},{"value":"positive","chats":1}]`,
		"resolved":  `[{"value":"false","chats":1},{"value":"true","chats":1}]`,
		"topics":    `[{"value":"billing","chats":2},{"value":"refunds","chats":1}]`,
		"recovered": "1",
		"failed":    "1",
	} {
		if got.Get(path).Raw != want {
			t.Errorf("%s is %s, want %s", path, got.Get(path).Raw, want)
		}
	}
	if empty := s.admin.Get("/api/chat/overview?to=2026-01-01").OK(); empty.Get("days").Raw != "[]" || empty.Num("failed") != 0 {
		t.Errorf("an empty period gives %s", empty.Body)
	}
	s.admin.Get("/api/chat/overview?from=2020-01-01").Want(http.StatusBadRequest)
	s.ann.Get("/api/chat/overview").Want(http.StatusForbidden)
}

func TestTheStockShellCanReadAndWrite(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("sqlite3"); err != nil {
		t.Skip("the sqlite3 shell is not installed")
	}
	s := newSample(t)
	shell := exec.Command("sqlite3", "-bail", filepath.Join(s.Dir, "data.db"))
	shell.Stdin = strings.NewReader(fmt.Sprintf(`.timeout 60000
		SELECT count(*) FROM search WHERE search MATCH 'invoice';
		INSERT INTO search (search) VALUES ('integrity-check');
		UPDATE messages SET content = 'receipt' WHERE session = '%s';
		UPDATE messages SET role = 'tool' WHERE session = '%s';
		UPDATE sessions SET insights = 'not JSON' WHERE id = '%[2]s';
		UPDATE sessions SET insights = '{"topics": ["a", "A", {}]}' WHERE id = '%[2]s';
		DELETE FROM sessions WHERE id = '%s';
		DELETE FROM feedback;
		VACUUM;
		PRAGMA integrity_check;`, s.happy, s.angry, s.plain))
	if output, err := shell.CombinedOutput(); err != nil || string(output) != "3\nok\n" {
		t.Fatalf("the shell says %q, %v", output, err)
	}
	wantHits(t, s.ann, "lost")
	wantHits(t, s.ann, "hello")
	wantChats(t, s.admin, "scope=all&topic=a", s.angry)

	if output, err := s.Run("reindex"); err != nil {
		t.Fatal(err, output)
	}
	wantHits(t, s.ann, "receipt", s.happyReply)
	wantHits(t, s.ann, "invoice")
}
