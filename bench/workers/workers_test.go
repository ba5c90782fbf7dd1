// Package workers measures how a pool grows with its workers, what it costs the server, and how soon a stop
// reaches the model. It needs nats-server.
package workers

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/bench/measure"
	h "github.com/chatkeep/chatkeep/tests/harness"
)

const (
	concurrency = 4
	tokens      = 60
	pace        = time.Second / 30
	window      = 20 * time.Second
)

type pool struct {
	nats    *h.NATS
	model   *h.Model
	server  *h.Server
	workers []*h.Process
}

func newPool(b *testing.B) *pool {
	p := &pool{nats: h.StartNATS(b), model: h.NewModel(b)}
	p.server = h.Start(b, h.NATSEnv(p.nats.Address), h.Env{"CHATKEEP_USER_TASK_LIMIT": "0"})
	p.server.UsePool()
	return p
}

func (p *pool) addWorkers(b *testing.B, workers, concurrency int) {
	for range workers {
		p.workers = append(p.workers, h.StartWorker(b, p.nats.Address, p.model.URL, concurrency))
	}
	p.server.AwaitWorkers(workers)
}

func (p *pool) stop() {
	p.server.Kill()
	p.nats.Kill()
	for _, worker := range p.workers {
		worker.Kill()
	}
}

// BenchmarkScaling counts the replies that end within a fixed time, while more are always waiting.
func BenchmarkScaling(b *testing.B) {
	text := h.Words(tokens)
	finished := func(workers int) (n int) {
		p := newPool(b)
		defer p.stop()
		p.model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: text, Pace: pace} })
		ann, data := p.server.Member(), p.server.DB("data.db")
		queued := workers * concurrency * (int(window/(tokens*pace)) + 5)
		for i := range queued {
			ann.Send("", fmt.Sprint("Prompt ", i))
		}
		exact := func() (n int) {
			if err := data.QueryRow(`SELECT count(*) FROM messages WHERE content = ?`, text).Scan(&n); err != nil {
				b.Fatal(err)
			}
			return n
		}
		p.addWorkers(b, workers, concurrency)
		h.Eventually(b, "a first reply in every place", func() bool { return len(p.model.Calls()) >= 2*workers*concurrency })
		time.Sleep(tokens * pace / 2) // so that the window's edges lie between two waves of replies
		before := exact()
		time.Sleep(window)
		if len(p.model.Calls()) == queued {
			b.Fatal("the queue ran empty")
		}
		return exact() - before
	}
	one, four := finished(1), finished(4)
	ratio := float64(four) / float64(one)
	measure.Table("Replies with one worker", "With four", "Ratio", "At least 3.5")
	measure.Row("%d | %d | %.2f | %s", one, four, ratio, measure.Verdict(ratio >= 3.5))
}

// BenchmarkCost has 100 replies of 240 tokens written at once, with a pool and without.
func BenchmarkCost(b *testing.B) {
	const replies, length = 100, 240
	text := h.Words(length)
	perToken := func(server *h.Server, model *h.Model, pids ...int) (micros []float64) {
		model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: text, Pace: pace} })
		ann := server.Member()
		var before []time.Duration
		for _, pid := range pids {
			before = append(before, measure.CPU(b, pid))
		}
		var tasks []string
		for range replies {
			tasks = append(tasks, ann.Send("", "Count").Task)
		}
		if slices.ContainsFunc(tasks, func(task string) bool { return ann.Wait(task).Str("response") != text }) {
			b.Fatal("a reply is not exact")
		}
		for i, pid := range pids {
			micros = append(micros, float64((measure.CPU(b, pid)-before[i]).Microseconds())/(replies*length))
		}
		return micros
	}
	model := h.NewModel(b)
	server := h.Start(b, model.Env(), h.Env{"CHATKEEP_USER_TASK_LIMIT": "0"})
	direct := perToken(server, model, server.PID())
	server.Kill()
	p := newPool(b)
	p.addWorkers(b, 1, replies)
	pooled := perToken(p.server, p.model, p.server.PID(), p.nats.PID(), p.workers[0].PID())
	_, workerMemory := measure.Memory(b, p.workers[0].PID())
	measure.Table("µs of CPU a token: server without a pool", "Server", "NATS", "Worker", "Worker's peak MB")
	measure.Row("%.0f | %.0f | %.0f | %.0f | %.0f", direct[0], pooled[0], pooled[1], pooled[2], workerMemory)
}

// BenchmarkStop times a stop from the request to the model's end of the connection, while the model is silent.
func BenchmarkStop(b *testing.B) {
	p := newPool(b)
	p.addWorkers(b, 1, concurrency)
	p.model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: "one two", Gate: h.NewGate(1)} })
	ann := p.server.Member()
	var delays []time.Duration
	for i := range 10 {
		prompt := fmt.Sprint("Prompt ", i)
		task := ann.Send("", prompt).Task
		ann.Stream(task).UntilText("one")
		start := time.Now()
		ann.Cancel(task).OK()
		h.Eventually(b, "the call to end", p.model.AwaitCall(prompt, 1).Ended)
		delays = append(delays, time.Since(start))
	}
	worst := slices.Max(delays)
	measure.Table("Stop, median ms", "Worst of 10", "Within a second")
	measure.Row("%.0f | %.0f | %s", measure.Milliseconds(measure.Median(delays)), measure.Milliseconds(worst),
		measure.Verdict(worst < time.Second))
}
