// Package usage measures what groups and budgets add to a turn, and how fast a month's usage loads.
package usage

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/bench/measure"
	h "github.com/chatkeep/chatkeep/tests/harness"
)

const users = 1000

var (
	calls = flag.Int("calls", 1_000_000, "how many rows the ledger has")
	turns = flag.Int("turns", 500, "how many turns each server takes")
)

// BenchmarkChecks compares two servers that take turns, so that both meet the same load of the machine.
// One is empty, with no group or budget. Neither waits for the disk, which would hide the difference.
func BenchmarkChecks(b *testing.B) {
	model := h.NewModel(b)
	start := func() *h.Server { return h.Start(b, model.Env(), h.Env{"CHATKEEP_DURABILITY": "process"}) }
	empty, full := start(), start()
	servers, senders := []*h.Server{empty, full}, []*h.Client{empty.Member(), full.Member()}
	fill(b, full, senders[1].ID)

	var took [2][]time.Duration
	cpu := func(i int) time.Duration { return measure.CPU(b, servers[i].PID()) }
	before := []time.Duration{cpu(0), cpu(1)}
	for range *turns {
		for i, sender := range senders {
			began := time.Now()
			stream := sender.Stream(sender.Send("", "Hello").Task)
			if status := stream.UntilDone(); status != "completed" {
				b.Fatalf("a reply is %s", status)
			}
			took[i] = append(took[i], time.Since(began))
			stream.Close()
		}
	}
	measure.Table("Server", "A turn, median", "The server's CPU for a turn")
	for i, name := range []string{"Empty", "1,000 users, a full ledger, groups and 1,004 budgets"} {
		measure.Row("%s | %.2f ms | %.2f ms", name, measure.Milliseconds(measure.Median(took[i])),
			measure.Milliseconds(cpu(i)-before[i])/float64(*turns))
	}
	added := float64(measure.Median(took[1]))/float64(measure.Median(took[0])) - 1
	measure.Row("Added; the target is 10%% | %.1f%%, %s | ", 100*added, measure.Verdict(added <= 0.1))

	measure.Table("30 days of usage", "Rows", "Median", "The server's CPU", "Target of 100 ms")
	for _, query := range []string{"by=user", "by=agent", "by=key", "by=day", "by=day&user=user00000000001"} {
		timeReport(b, full, query, query)
	}
	today := time.Now().UTC()
	timeReport(b, full, "by=user, from and to midnight in Berlin", fmt.Sprintf("by=user&tz=Europe/Berlin&from=%s&to=%s",
		today.AddDate(0, 0, -29).Format(time.DateOnly), today.AddDate(0, 0, 1).Format(time.DateOnly)))
	// This is the most work: the zone is 12 hours from UTC, and there are calls before and after the period.
	timeReport(b, full, "by=user, 27 days by Fiji's midnights", fmt.Sprintf("by=user&tz=Pacific/Fiji&from=%s&to=%s",
		today.AddDate(0, 0, -27).Format(time.DateOnly), today.Format(time.DateOnly)))
}

func timeReport(b *testing.B, server *h.Server, name, query string) {
	const runs = 11
	var took []time.Duration
	var answer h.Response
	admin := server.Owner()
	before := measure.CPU(b, server.PID())
	for range runs {
		began := time.Now()
		answer = admin.Get("/api/chat/usage?" + query).OK()
		took = append(took, time.Since(began))
	}
	median, cpu := measure.Median(took), (measure.CPU(b, server.PID())-before)/runs
	measure.Row("`%s` | %d | %.0f ms | %.0f ms | %s", name, answer.Num("items.#"), measure.Milliseconds(median),
		measure.Milliseconds(cpu), measure.Verdict(median <= 100*time.Millisecond))
}

// fill puts all of the ledger's rows in the last 30 days, on each of which every user has used five agents.
// The sender is the last member of the agent's group, and four budgets apply to them.
func fill(b *testing.B, server *h.Server, sender string) {
	agent := server.Owner().List("agents", "").OK().Str("items.0.id")
	server.Stop()
	_, err := server.DB("data.db").Exec(fmt.Sprintf(`
		PRAGMA cache_size = -200000;
		BEGIN;
		WITH RECURSIVE n (i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM n WHERE i + 1 < %[1]d)
		INSERT INTO users (id, email, tokenKey, role, name)
		SELECT format('user%%011d', i), i || '@example.com', i, 'member', 'User ' || i FROM n;
		INSERT INTO groups (id, name, members)
		SELECT 'everyone0000000', 'All', json_group_array(id ORDER BY id = '%[3]s') FROM users WHERE role = 'member';
		UPDATE agents SET groups = '["everyone0000000"]', inputPrice = 3, outputPrice = 15 WHERE id = '%[4]s';
		INSERT INTO budgets (user, period, tokens) SELECT id, 'day', 1e9 FROM users WHERE role = 'member';
		INSERT INTO budgets ("group", pooled, period, cost) VALUES
			('everyone0000000', TRUE, 'month', 1e9), ('everyone0000000', FALSE, 'day', 1e6), ('', TRUE, 'month', 1e9);
		WITH RECURSIVE n (i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM n WHERE i + 1 < %[2]d)
		INSERT INTO usage_calls (at, kind, user, key, agent, model, session, task, inputTokens, outputTokens, cost)
		SELECT unixepoch() - (%[2]d - i) * 29 * 86400 / %[2]d, 'reply', format('user%%011d', i %% %[1]d),
			iif(i %% 7 = 0, format('key%%012d', i %% 100), ''), format('agent%%010d', i / %[1]d %% 5), 'model',
			format('%%015d', i / 10), format('%%015d', i), 900, 110, 4350000
		FROM n;
		COMMIT`, users, *calls, sender, agent))
	if err != nil {
		b.Fatal(err)
	}
	server.Start()
}
