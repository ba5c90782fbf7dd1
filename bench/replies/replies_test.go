// Package replies measures how Chatkeep streams replies, side by side with its first release,
// with a relay that stores nothing, with two libraries for resumable streams, and with Open WebUI.
package replies

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"sync"
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/bench/measure"
)

var rounds = flag.Int("rounds", 3, "how many runs each median is taken of")

const (
	// patience ends a round in which a contestant cannot keep up.
	patience = 3 * time.Minute
	paced    = time.Second / 30
)

// outcome is what a load cost a contestant.
type outcome struct {
	exact       float64 // replies
	cpu         float64 // µs a token
	median, p99 float64 // ms from the model to the reader
	// late is the p99, in ms, of how long after its time a token came, had the model
	// begun at the request. Unlike the delay, it sees a reply that is kept waiting to start.
	late                 float64
	firstToken           float64 // ms from the request, the median
	memory, tokensPerSec float64
}

func (l load) measure(b *testing.B, m *model, c contestant) (o outcome) {
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	defer cancel()
	cpu := func() (total time.Duration) {
		for _, pid := range c.pids() {
			total += measure.CPU(b, pid)
		}
		return total
	}
	cpuBefore := cpu()
	readings := l.run(ctx, m, c)
	used := onceQuiet(cpu) - cpuBefore

	var delays, lateness, firsts []time.Duration
	var failure error
	first, last := now(), time.Duration(0)
	for _, r := range readings {
		first, last = min(first, r.asked), max(last, r.ended)
		for i, at := range r.arrivals {
			delays = append(delays, at-time.Duration(r.script.sentAt[i].Load()))
			lateness = append(lateness, at-r.asked-time.Duration(i)*l.pace)
		}
		if len(r.arrivals) > 0 {
			firsts = append(firsts, r.arrivals[0]-r.asked)
		}
		if failure = cmp.Or(failure, r.err); r.err == nil {
			o.exact++
		}
	}
	if failure != nil {
		b.Log(failure)
	}
	for _, pid := range c.pids() {
		_, peak := measure.Memory(b, pid)
		o.memory += peak
	}
	o.cpu = float64(used.Microseconds()) / float64(len(delays))
	o.tokensPerSec = float64(len(delays)) / (last - first).Seconds()
	o.median, o.p99 = measure.Milliseconds(measure.Median(delays)), measure.Milliseconds(measure.Percentile(delays, 99))
	o.late = measure.Milliseconds(measure.Percentile(lateness, 99))
	o.firstToken = measure.Milliseconds(measure.Median(firsts))
	return o
}

// onceQuiet returns the CPU time once it has almost ceased to grow, so that it includes
// what a contestant does after its replies: titles, indexing, logging and tidying up.
func onceQuiet(cpu func() time.Duration) time.Duration {
	const pause, idle = 1200 * time.Millisecond, 60 * time.Millisecond
	for {
		before := cpu()
		time.Sleep(pause)
		if after := cpu(); after-before < idle {
			return after
		}
	}
}

// compare gives each entry's medians over the rounds, but its fewest exact replies.
// Each round has a new, warmed-up process, and the entries take turns.
func (l load) compare(b *testing.B, rounds int, entries ...entry) []outcome {
	outcomes := make([][]outcome, len(entries))
	for range rounds {
		for i, e := range entries {
			b.Run(e.name, func(b *testing.B) {
				m := newModel(b)
				c := e.enter(b, m)
				load{replies: 20, tokens: 500}.measure(b, m, c)
				outcomes[i] = append(outcomes[i], l.measure(b, m, c))
			})
		}
	}
	medians := make([]outcome, len(entries))
	for i, rounds := range outcomes {
		medians[i] = summarize(rounds)
	}
	return medians
}

// summarize gives the medians of a contestant's rounds, but its fewest exact replies.
func summarize(rounds []outcome) outcome {
	of := func(percentile int, figure func(outcome) float64) float64 {
		var values []float64
		for _, o := range rounds {
			values = append(values, figure(o))
		}
		return measure.Percentile(values, percentile)
	}
	return outcome{
		exact:        of(0, func(o outcome) float64 { return o.exact }),
		cpu:          of(50, func(o outcome) float64 { return o.cpu }),
		median:       of(50, func(o outcome) float64 { return o.median }),
		p99:          of(50, func(o outcome) float64 { return o.p99 }),
		late:         of(50, func(o outcome) float64 { return o.late }),
		firstToken:   of(50, func(o outcome) float64 { return o.firstToken }),
		memory:       of(50, func(o outcome) float64 { return o.memory }),
		tokensPerSec: of(50, func(o outcome) float64 { return o.tokensPerSec }),
	}
}

// BenchmarkTurns measures a turn's fixed cost, with replies so short that their tokens cost nothing.
func BenchmarkTurns(b *testing.B) {
	const tokens = 2
	entries := []entry{current, previous, untitled, relay}
	results := load{replies: 1500, tokens: tokens}.compare(b, *rounds, entries...)
	measure.Table("1,500 turns at once", "Exact", "Turns a second", "CPU a turn", "Peak memory")
	for i, o := range results {
		measure.Row("%s | %.0f | %.0f | %.2f ms | %.0f MB",
			entries[i].name, o.exact, o.tokensPerSec/tokens, o.cpu*tokens/1000, o.memory)
	}
	gain := results[0].tokensPerSec / results[1].tokensPerSec
	measure.Table("Target", "Result", "")
	measure.Row("At least 2.5× release 1's turns a second | %.2f× | %s", gain, measure.Verdict(gain >= 2.5))
}

func BenchmarkThousandReplies(b *testing.B) {
	entries := []entry{current, previous, relay, resumable, durable}
	results := load{replies: 1000, tokens: 240, pace: paced, ramp: time.Second}.compare(b, *rounds, entries...)
	measure.Table("1,000 replies at 30 tokens/s",
		"Exact", "CPU a token", "Median delay", "p99 delay", "p99 lateness", "Peak memory")
	for i, o := range results {
		measure.Row("%s | %.0f | %.1f µs | %.1f ms | %.0f ms | %.0f ms | %.0f MB",
			entries[i].name, o.exact, o.cpu, o.median, o.p99, o.late, o.memory)
	}
	ours, old, floor := results[0], results[1], results[2]
	cpu, late, delay := ours.cpu/floor.cpu, ours.late/old.late, ours.p99/old.p99
	measure.Table("Target", "Result", "")
	measure.Row("All exact | %.0f | %s", ours.exact, measure.Verdict(ours.exact == 1000))
	measure.Row("CPU at most 1.5× the relay's | %.2f× | %s", cpu, measure.Verdict(cpu <= 1.5))
	measure.Row("p99 lateness at most a third of release 1's | %.2f× | %s", late, measure.Verdict(late <= 1.0/3))
	measure.Row("p99 delay no worse than release 1's | %.2f× | %s", delay, measure.Verdict(delay <= 1))
	measure.Row("At most 220 MB | %.0f MB | %s", ours.memory, measure.Verdict(ours.memory <= 220))
}

func BenchmarkUnpaced(b *testing.B) {
	entries := []entry{current, previous, relay, resumable, durable}
	results := load{replies: 100, tokens: 5000}.compare(b, *rounds, entries...)
	measure.Table("100 replies of 5,000 tokens, unpaced", "Exact", "Tokens a second", "CPU a token")
	for i, o := range results {
		measure.Row("%s | %.0f | %.0f | %.1f µs", entries[i].name, o.exact, o.tokensPerSec, o.cpu)
	}
	lead := results[0].tokensPerSec / max(results[3].tokensPerSec, results[4].tokensPerSec)
	measure.Table("Target", "Result", "")
	measure.Row("At least 2× the best peer's | %.2f× | %s", lead, measure.Verdict(lead >= 2))
}

// BenchmarkOneReply compares each contestant with reading the model directly.
func BenchmarkOneReply(b *testing.B) {
	all := []entry{
		{"The model, read directly", enterDirect},
		{"Chatkeep, in an open chat", enterChatkeepWithChats},
		{"Chatkeep, starting a chat", enterChatkeep},
		{"The same, with CHATKEEP_DURABILITY=process", enterChatkeepUnsynced},
		previous, relay, resumable, durable,
	}
	results := load{replies: 30, tokens: 6, pace: paced, ramp: 9 * time.Second}.compare(b, *rounds, all...)
	direct := results[0]
	measure.Table("One reply at a time", "Added to the first token", "Added to each token")
	for i, o := range results[1:] {
		measure.Row("%s | %.1f ms | %.1f ms", all[1+i].name, o.firstToken-direct.firstToken, o.median-direct.median)
	}
	measure.Table("Target: at most 5 ms added", "Result", "")
	for i, o := range results[1:3] {
		worst := max(o.firstToken-direct.firstToken, o.median-direct.median)
		measure.Row("%s | %.1f ms | %s", all[1+i].name, worst, measure.Verdict(worst <= 5))
	}
}

// BenchmarkKill kills each contestant in the middle of 100 replies.
func BenchmarkKill(b *testing.B) {
	var rows []string
	for _, e := range []entry{current, relay, resumable, durable} {
		b.Run(e.name, func(b *testing.B) {
			m := newModel(b)
			rows = append(rows, e.name+" | "+killDuringReplies(b, m, e.enter(b, m)))
		})
	}
	measure.Table("kill -9 during 100 replies", "Bytes shown", "Shown and lost", "Replies finished")
	for _, row := range rows {
		measure.Row("%s", row)
	}
}

var hundredReplies = load{replies: 100, tokens: 240, pace: paced, ramp: time.Second}

// killDuringReplies gives three cells of a table: the bytes shown, those shown and lost,
// and how many of the replies that had begun were finished.
func killDuringReplies(b *testing.B, m *model, c contestant) string {
	ctx, hangUp := context.WithCancel(b.Context())
	defer hangUp()
	dead := make(chan struct{})
	countDown := sync.OnceFunc(func() {
		time.AfterFunc(4*time.Second, func() {
			c.kill()
			close(dead)
			time.AfterFunc(time.Second, hangUp) // on a store that outlives its app
		})
	})
	shown := hundredReplies.run(ctx, m, watched{c, countDown})

	// With the model silent, nothing that was lost can be written again.
	<-dead
	m.silence.Lock()
	c.start()
	kept := reread(b.Context(), c, shown, 3*time.Second)
	m.silence.Unlock()
	final := reread(b.Context(), c, shown, 20*time.Second)

	var bytes, lost, begun, finished int
	for i, r := range shown {
		bytes, lost = bytes+r.bytes, lost+max(0, r.bytes-kept[i].bytes)
		if r.bytes > 0 || final[i].err == nil {
			begun++
		}
		if final[i].err == nil {
			finished++
		}
	}
	return fmt.Sprintf("%d | %d | %d of %d", bytes, lost, finished, begun)
}

// watched tells of each reply that begins, so that a contestant that is slow to begin is not killed too soon.
type watched struct {
	contestant
	begun func()
}

func (w watched) begin(ctx context.Context, prompt string) (string, io.ReadCloser, error) {
	defer w.begun()
	return w.contestant.begin(ctx, prompt)
}
