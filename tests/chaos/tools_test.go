package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const stepsInARun = 3

func stepText(prompt string, step int) string {
	return fmt.Sprint(prompt, " step ", step, " ", h.Words(8))
}

// dice are shared by everything that chooses at random in TestToolChaos.
type dice struct {
	mu     sync.Mutex
	random *rand.Rand
}

func (d *dice) roll(n int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.random.IntN(n)
}

func (d *dice) pause(maxMilliseconds int) {
	time.Sleep(time.Duration(d.roll(maxMilliseconds)) * time.Millisecond)
}

// toolLedger is what has been seen from outside the server.
type toolLedger struct {
	mu sync.Mutex
	// approved has the calls for which an approval was ever sent, and decided the decisions that were acknowledged.
	approved, decided map[string]bool
	// results has the text of each call whose result a person or the model has seen.
	results map[string]string
}

// sawResult notes a result, which names its call and differs each time that it is fetched.
func (l *toolLedger) sawResult(t testing.TB, result string) {
	call, _, isResult := strings.Cut(result, " answered ")
	l.mu.Lock()
	defer l.mu.Unlock()
	if earlier := l.results[call]; isResult && earlier != "" && earlier != result {
		t.Errorf("a stored result was fetched again: %q, then %q", earlier, result)
	}
	if isResult {
		l.results[call] = result
	}
}

// callingModel reads and writes in every step but the last, and often breaks off.
func callingModel(t testing.TB, d *dice, ledger *toolLedger) *h.Model {
	model := h.NewModel(t)
	model.Otherwise(func(call *h.Call) h.Reply {
		for _, result := range call.Results {
			ledger.sawResult(t, result.Text)
		}
		reply := h.Reply{Text: stepText(call.Prompt, call.Step), Pace: 2 * time.Millisecond, After: d.roll(12)}
		for i, name := range []string{"lab__write", "lab__read", "lab__write"}[:max(0, stepsInARun-call.Step)] {
			effect := fmt.Sprintf(`{"effect":"%s/%d/%d"}`, call.Prompt, call.Step, i)
			reply.Tools = append(reply.Tools, h.ToolUse{Name: name, Arguments: effect})
		}
		if d.roll(100) < 15 {
			reply.Fault = h.Cut
		}
		return reply
	})
	return model
}

func unreliableTools(t testing.TB, d *dice, ledger *toolLedger) *h.ToolServer {
	tools := h.NewToolServer(t)
	tools.Answer(func(_ context.Context, run h.ToolRun) *mcp.CallToolResult {
		ledger.mu.Lock()
		if run.Tool == "write" && !ledger.approved[run.CallID] {
			t.Errorf("call %s ran before anyone approved it", run.CallID)
		}
		ledger.mu.Unlock()
		d.pause(80)
		if d.roll(100) < 3 {
			tools.Cut()
		}
		return h.TextResult(run.CallID + " answered " + h.NewID())
	})
	return tools
}

// decider is a user with two tabs, which disagree now and then.
type decider struct {
	t      testing.TB
	client *h.Client
	dice   *dice
	ledger *toolLedger
}

// run starts one reply after another, and leaves some of them waiting.
func (u *decider) run(ctx context.Context) {
	for ctx.Err() == nil {
		sent, err := u.client.Try(http.MethodPost, h.Records("messages"), h.Fields{"content": h.NewID()})
		for busy := err == nil && sent.Status == http.StatusOK; busy && ctx.Err() == nil; {
			busy = u.attend(sent.Str("task"))
			u.dice.pause(30)
		}
		u.dice.pause(30)
	}
}

// attend looks at a reply once, and reports whether to look again.
func (u *decider) attend(task string) bool {
	path := "/api/chat/tasks/" + task
	status, err := u.client.Try(http.MethodGet, path+"/status", nil)
	if err != nil {
		return true
	}
	for _, result := range status.Strs("toolCalls.#.result") {
		u.ledger.sawResult(u.t, result)
	}
	var tabs sync.WaitGroup
	defer tabs.Wait()
	for _, call := range status.Strs(`toolCalls.#(status=="pending")#.id`) {
		tabs.Go(func() { u.decide(call, u.dice.roll(10) > 0) })
		tabs.Go(func() { u.decide(call, u.dice.roll(10) > 2) })
	}
	if u.dice.roll(100) < 2 {
		_, _ = u.client.Try(http.MethodPost, path+"/cancel", nil) // the next look shows what came of it
	}
	return status.Str("completedAt") == "" && u.dice.roll(100) > 0
}

func (u *decider) decide(call string, approve bool) {
	u.ledger.mu.Lock()
	u.ledger.approved[call] = u.ledger.approved[call] || approve
	u.ledger.mu.Unlock()
	answer, err := u.client.Try(http.MethodPost, h.DecisionPath(call), h.Fields{"approve": approve})
	if err != nil || answer.Status == http.StatusConflict {
		return
	}
	if answer.Status != http.StatusOK {
		u.t.Errorf("a decision got %d: %s", answer.Status, answer.Body)
		return
	}
	u.ledger.mu.Lock()
	defer u.ledger.mu.Unlock()
	// An approved call can still be denied: by a Stop, or when it asks again after an unknown outcome.
	if earlier, decided := u.ledger.decided[call]; !decided || earlier {
		u.ledger.decided[call] = approve
	}
}

// TestToolChaos kills the server at every point of runs whose tools count their side effects.
func TestToolChaos(t *testing.T) {
	d := &dice{random: rand.New(rand.NewPCG(*seed, 3))}
	ledger := &toolLedger{approved: map[string]bool{}, decided: map[string]bool{}, results: map[string]string{}}
	tools := unreliableTools(t, d, ledger)
	server := h.Start(t, callingModel(t, d, ledger).Env(), h.Env{"CHATKEEP_USER_TASK_LIMIT": "0"})
	server.AddTools(tools, "writes")

	ctx, stop := context.WithCancel(t.Context())
	var users sync.WaitGroup
	defer users.Wait()
	defer stop()
	for _, client := range members(server) {
		users.Go(func() { (&decider{t, client, d, ledger}).run(ctx) })
	}
	for i := 0; i < *kills && !t.Failed(); i++ {
		tools.AwaitRuns(len(tools.Runs()) + 1 + d.roll(20)) // so that a slow machine gets as far
		d.pause(100)
		server.Kill()
		server.Start()
		if i%5 == 4 {
			d.pause(300)
			server.Stop()
			server.Start()
		}
	}
	stop()
	users.Wait()

	data := server.DB("data.db")
	h.Eventually(t, "every call to end or to wait", func() bool {
		return count(t, data, `tool_calls WHERE status IN ('approved', 'started')`) == 0
	})
	awaitRest(t, data, server.DB("journal.db"))
	for fault, rows := range toolFaults {
		if n := count(t, data, rows); n > 0 {
			t.Errorf("%d %s", n, fault)
		}
	}
	checkSideEffects(t, server, tools, ledger)
	server.CheckIntegrity()
}

func checkSideEffects(t *testing.T, server *h.Server, tools *h.ToolServer, ledger *toolLedger) {
	statuses, counts := map[string]string{}, map[string]int{}
	for page, more := 1, true; more; page++ {
		calls := server.Superuser().Get(fmt.Sprint(h.Records("tool_calls"), "?perPage=1000&page=", page)).OK().Get("items").Array()
		for _, call := range calls {
			statuses[call.Get("id").Str] = call.Get("status").Str
			counts[call.Get("status").Str]++
			ledger.sawResult(t, call.Get("result").Str)
		}
		more = len(calls) > 0
	}
	effects := map[string]bool{}
	for _, run := range tools.Runs() {
		if run.Tool != "write" {
			continue
		}
		effect, status := run.Arguments.Str("effect"), statuses[run.CallID]
		if approved, decided := ledger.decided[run.CallID]; decided && !approved {
			t.Errorf("call %s ran, although its denial was acknowledged", run.CallID)
		}
		if effects[effect] || (status != "done" && status != "unknown") {
			t.Errorf("the write %s is %q; it ran before: %t", effect, status, effects[effect])
		}
		effects[effect] = true
	}
	replies := server.Superuser().List("messages", `status = "completed"`).OK()
	for _, content := range replies.Strs("items.#.content") {
		prompt, _, _ := strings.Cut(content, " ")
		var steps []string
		for step := range stepsInARun + 1 {
			steps = append(steps, stepText(prompt, step))
		}
		if content != strings.Join(steps, "\n\n") {
			t.Errorf("a reply is %q", content)
		}
	}
	t.Logf("%d kills: %d writes ran, %d replies completed; calls: %v", *kills, len(effects), replies.Num("totalItems"), counts)
	if counts["done"] == 0 || counts["denied"] == 0 || counts["unknown"] == 0 {
		t.Error("too little happened to prove anything")
	}
}

// toolFaults are rows that must not exist once the server is at rest.
var toolFaults = map[string]string{
	"tasks that neither ended nor wait": `tasks WHERE (completedAt = '') != (status = 'waiting')`,
	"tasks that wait for nothing, or do not for a pending call": `tasks
		WHERE (status = 'waiting') != (id IN (SELECT task FROM tool_calls WHERE status = 'pending'))`,
	"chats that are marked wrongly":  `sessions WHERE waiting != (id IN (SELECT session FROM tasks WHERE status = 'waiting'))`,
	"ended tasks without a message":  `tasks WHERE completedAt != '' AND id NOT IN (SELECT id FROM messages)`,
	"writes that nobody decided on":  `tool_calls WHERE name = 'write' AND status IN ('done', 'unknown') AND decidedBy = ''`,
	"calls stored twice":             `(SELECT 1 FROM tool_calls GROUP BY task, step, position HAVING count(*) > 1)`,
	"steps that keep a reply's text": `steps WHERE output != '' AND task IN (SELECT id FROM messages)`,
}
