//go:build services

package chaos

import (
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// TestPoolChaos has the server, a worker and NATS killed and cut off in turn. It needs nats-server:
//
//	go test -tags services ./tests/chaos -run Pool -kills 200 -v -timeout 0
func TestPoolChaos(t *testing.T) {
	model, nats := unreliableModel(t), h.StartNATS(t)
	toServer := h.NewRelay(t, nats.Address)
	toWorkers := []*h.Relay{h.NewRelay(t, nats.Address), h.NewRelay(t, nats.Address)}
	server := h.Start(t, h.NATSEnv(toServer.Address), h.Env{"CHATKEEP_USER_TASK_LIMIT": "0", "CHATKEEP_WORKER_TIMEOUT": "2s"})
	server.UsePool()
	var workers []*h.Process
	for _, relay := range toWorkers {
		workers = append(workers, h.StartWorker(t, relay.Address, model.URL, 16))
	}
	server.AwaitWorkers(2)

	random := rand.New(rand.NewPCG(*seed, 1))
	// An outage may be shorter or longer than a worker is given.
	outage := func() { time.Sleep(time.Duration(random.IntN(3500)) * time.Millisecond) }
	cut := func(relays ...*h.Relay) {
		for _, relay := range relays {
			relay.Cut()
		}
		outage()
		for _, relay := range relays {
			relay.Mend(random.IntN(2) == 0)
		}
	}
	blows := []func(worker int){
		func(int) { server.Kill(); server.Start() },
		func(i int) { workers[i].Kill(); workers[i].Start() },
		func(int) { nats.Kill(); outage(); nats.Start() },
		func(int) { cut(toServer) },
		func(i int) { cut(toWorkers[i]) },
		func(int) { cut(toServer, toWorkers[0], toWorkers[1]) },
		func(i int) { workers[i].Signal(syscall.SIGSTOP); outage(); workers[i].Signal(syscall.SIGCONT) },
		func(int) { server.Stop(); server.Start() },
	}
	users := crowd(t, members(server), func() {
		for i := 0; i < *kills && !t.Failed(); i++ {
			// Each blow waits for a new call, so that it strikes replies at work.
			calls := len(model.Calls())
			h.Eventually(t, "calls to go on", func() bool { return len(model.Calls()) > calls+2 })
			time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond)
			blows[i%len(blows)](random.IntN(len(workers)))
		}
	})

	data := server.DB("data.db")
	awaitRest(t, data, server.DB("journal.db"))
	nats.AwaitEmpty()
	counts := map[string]int{}
	for _, u := range users {
		u.checkPromises(counts)
	}
	checkRules(t, server)
	checkLedger(t, data, model, users)
	// Only the model's refusal, or five faults in a row, may end a reply.
	const endedByOutage = `tasks WHERE status = 'interrupted' OR status = 'failed' AND error NOT LIKE '%400 Bad Request%'
		AND error NOT LIKE '%(tried 5 times)'`
	if n := count(t, data, endedByOutage); n > 0 {
		t.Errorf("%d replies were ended by an outage", n)
	}
	counts["model calls"], counts["ledger rows"] = len(model.Calls()), count(t, data, `usage_calls`)
	t.Logf("%d blows: %v", *kills, counts)
	if counts["completed"] == 0 || counts["resumed"] == 0 {
		t.Error("too little happened to prove anything")
	}
}
