// Package chaos does everything at once, at random, to a server that keeps being
// killed, and then checks that Chatkeep's rules have held. The seed fixes what each
// user and the model choose; the timing is the machine's.
//
//	go test ./tests/chaos -kills 200 -seed 7 -v -timeout 0
package chaos

import (
	"context"
	"database/sql"
	"flag"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

var (
	kills = flag.Int("kills", 8, "how often to kill the server")
	life  = flag.Duration("life", 1500*time.Millisecond, "the longest that TestChaos lets the server run")
	seed  = flag.Uint64("seed", 1, "the seed of all random choices")
)

func answerTo(prompt string) string { return prompt + " " + h.Words(60) }

// unreliableModel gives every prompt its own answer, and often fails to.
func unreliableModel(t testing.TB) *h.Model {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(*seed, 0))
	model := h.NewModel(t)
	model.Otherwise(func(call *h.Call) h.Reply {
		mu.Lock()
		defer mu.Unlock()
		reply := h.Reply{Text: answerTo(call.Prompt), Pace: 4 * time.Millisecond, After: random.IntN(60)}
		switch dice := random.IntN(100); {
		case dice < 25:
			reply.Fault = []h.Fault{h.Cut, h.NoFinish, h.ErrorEvent}[dice%3]
		case dice < 40:
			reply.StartOver = true
		case dice < 50:
			reply.Overlap = 6
		case dice < 55:
			reply.Status = http.StatusInternalServerError
		case dice < 57:
			reply.Status = http.StatusBadRequest
		}
		return reply
	})
	return model
}

// crowd runs users until fn returns.
func crowd(t testing.TB, clients []*h.Client, fn func()) (users []*user) {
	ctx, stop := context.WithCancel(t.Context())
	var acting sync.WaitGroup
	defer acting.Wait()
	defer stop()
	for i, client := range clients {
		u := newUser(t, client, rand.New(rand.NewPCG(*seed, uint64(i+2))))
		users = append(users, u)
		acting.Go(func() { u.run(ctx) })
	}
	fn()
	return users
}

func members(server *h.Server) []*h.Client {
	return []*h.Client{server.Member(), server.Member(), server.Member(), server.Member()}
}

func TestChaos(t *testing.T) {
	model := unreliableModel(t)
	server := h.Start(t, model.Env(), h.Env{"CHATKEEP_USER_TASK_LIMIT": "0"})
	random := rand.New(rand.NewPCG(*seed, 1))
	admin := newOperator(t, server)
	users := crowd(t, members(server), func() {
		defer admin.start()()
		for i := 0; i < *kills && !t.Failed(); i++ {
			time.Sleep(time.Duration(random.Int64N(int64(*life))))
			server.Kill()
			server.Start()
		}
	})

	data, journal := server.DB("data.db"), server.DB("journal.db")
	awaitRest(t, data, journal)
	counts := map[string]int{}
	for _, u := range users {
		u.checkPromises(counts)
	}
	admin.checkPromises(counts)
	checkRules(t, server)
	checkLedger(t, data, model, users)
	counts["model calls"], counts["ledger rows"] = len(model.Calls()), count(t, data, `usage_calls`)
	// Each restore reads all of the data, which has grown with the kills.
	for i := 0; i < min(max(1, *kills/4), 12) && !t.Failed(); i++ {
		counts[admin.restoreAndKill(random)]++
		awaitRest(t, data, journal)
		checkRules(t, server)
	}
	t.Logf("%d kills: %v", *kills, counts)
	if counts["completed"] == 0 || counts["resumed"] == 0 || counts["backup"] == 0 || counts["delete user"] == 0 {
		t.Error("too little happened to prove anything")
	}
}

// checkRules looks for what must never be in the data of a server at rest.
func checkRules(t testing.TB, server *h.Server) {
	data, journal := server.DB("data.db"), server.DB("journal.db")
	for fault, rows := range faults {
		if n := count(t, data, rows); n > 0 {
			t.Errorf("%d %s", n, fault)
		}
	}
	for _, db := range []*sql.DB{data, journal} {
		if n := count(t, db, `pragma_integrity_check WHERE integrity_check != 'ok'`); n > 0 {
			t.Errorf("SQLite finds %d faults", n)
		}
	}
	checkFiles(t, server)
}

// checkLedger wants a row for every call that the model saw, in deleted chats too. There
// may be more rows, since a kill can fall between a row and its call.
func checkLedger(t testing.TB, data *sql.DB, model *h.Model, users []*user) {
	seen := map[string]int{}
	for _, call := range model.Calls() {
		seen[call.Prompt]++
	}
	if rows := count(t, data, `usage_calls`); rows < len(model.Calls()) {
		t.Errorf("the ledger has %d rows for %d calls", rows, len(model.Calls()))
	}
	for _, u := range users {
		for _, sent := range u.prompts {
			prompt := u.client.View("messages", sent.Message).Str("content")
			rows := count(t, data, `usage_calls WHERE task IN (SELECT id FROM tasks WHERE prompt = '`+sent.Message+`')`)
			if rows < seen[prompt] {
				t.Errorf("the ledger has %d rows for the %d calls that answered %s", rows, seen[prompt], sent.Message)
			}
		}
	}
}

// awaitRest returns once all that was started has been finished, and tidied up after.
func awaitRest(t testing.TB, data, journal *sql.DB) {
	h.Eventually(t, "every delete to end", func() bool { return count(t, data, `pending_deletes`) == 0 })
	h.Eventually(t, "every task to end", func() bool { return count(t, data, `tasks WHERE status IN ('queued', 'running')`) == 0 })
	h.Eventually(t, "every call to end", func() bool { return count(t, data, `usage_calls WHERE open`) == 0 })
	h.Eventually(t, "deleted chats to be purged", func() bool { return count(t, data, `purges`) == 0 })
	h.Eventually(t, "the journal to be pruned", func() bool { return count(t, journal, `entries`) == 0 })
}

func (u *user) checkPromises(counts map[string]int) {
	for action, n := range u.counts {
		counts[action] += n
	}
	for _, sent := range u.prompts {
		prompt, reply := u.client.View("messages", sent.Message), u.client.View("messages", sent.Task)
		if u.deleted[sent.Session] {
			prompt.Want(http.StatusNotFound)
			reply.Want(http.StatusNotFound)
			continue
		}
		want, got, status := answerTo(prompt.OK().Str("content")), reply.OK().Str("content"), reply.Str("status")
		if !strings.HasPrefix(want, got) || (status == "completed" && got != want) {
			u.t.Errorf("task %s is %s with %q", sent.Task, status, got)
		}
		if text, wasStopped := u.stopped[sent.Task]; wasStopped && text != got {
			u.t.Errorf("task %s went on after its stop at %q", sent.Task, text)
		}
		reader := u.readers[sent.Task]
		reader.Reconnect()
		if reader.UntilDone(); reader.Text != got || reader.Snapshots != 1 {
			u.t.Errorf("task %s's reader has %q after %d snapshots, and its message %q", sent.Task, reader.Text, reader.Snapshots, got)
		}
		reader.Close()
		counts[status]++
		counts["resumed"] += min(1, reply.Num("resumedAt.#"))
	}
}

// faults are rows that must not exist.
var faults = map[string]string{
	"tasks without their message": `tasks t LEFT JOIN messages m USING (id)
		WHERE m.role IS NOT 'assistant' OR m.status != t.status OR m.parent != t.prompt`,
	"replies without their task": `messages WHERE role = 'assistant' AND id NOT IN (SELECT id FROM tasks)`,
	"prompts without a reply":    `messages WHERE role = 'user' AND task NOT IN (SELECT id FROM messages)`,
	"prompts stored twice":       `(SELECT 1 FROM messages WHERE role = 'user' GROUP BY content HAVING count(*) > 1)`,
	"messages without their parent": `messages m
		WHERE parent != '' AND NOT EXISTS (SELECT 1 FROM messages p WHERE p.id = m.parent AND p.session = m.session)`,
	"messages of no chat": `messages WHERE session NOT IN (SELECT id FROM sessions)`,
	"tasks of no chat":    `tasks WHERE session NOT IN (SELECT id FROM sessions)`,
	"chats with wrong counts": `sessions s WHERE (messageCount, userMessageCount) !=
		(SELECT count(*), total(role = 'user') FROM messages WHERE session = s.id)`,
	"chats whose head is no leaf": `sessions s WHERE title != 'filler' AND (
		head NOT IN (SELECT id FROM messages WHERE session = s.id)
		OR EXISTS (SELECT 1 FROM messages WHERE session = s.id AND parent = s.head))`,
	"days whose sums differ from the ledger": `(
		SELECT at / 86400, user, count(*), sum(inputTokens), sum(outputTokens) FROM usage_calls GROUP BY 1, 2
		EXCEPT SELECT day, id, calls, inputTokens, outputTokens FROM usage_days WHERE dimension = 'user')`,
	"chats of no user":           `sessions WHERE owner NOT IN (SELECT id FROM users)`,
	"workspaces of no user":      `workspaces WHERE owner NOT IN (SELECT id FROM users)`,
	"index rows of no chat":      `search_entries WHERE session NOT IN (SELECT id FROM sessions)`,
	"messages that search lacks": `messages WHERE content != '' AND id NOT IN (SELECT message FROM search_entries)`,
}

func count(t testing.TB, db *sql.DB, rows string) (n int) {
	t.Helper()
	if err := db.QueryRow(`SELECT count(*) FROM ` + rows).Scan(&n); err != nil {
		t.Fatal(err)
	}
	return n
}
