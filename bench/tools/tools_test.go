// Package tools measures what Chatkeep adds to a step of a run, and what tasks cost while they wait for approval.
package tools

import (
	"context"
	"flag"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chatkeep/chatkeep/bench/measure"
	h "github.com/chatkeep/chatkeep/tests/harness"
)

var waiting = flag.Int("waiting", 10_000, "how many tasks wait for approval")

// BenchmarkStep takes the time from one request to the model to the next. The model and the tool
// answer at once, but their own time is counted too, so the figure errs high.
func BenchmarkStep(b *testing.B) {
	const replies, steps = 20, 20
	measure.Table("Durability", "Steps", "Median", "95th percentile", "Of the median, until the tool is called", "Target of 15 ms")
	for _, durability := range []string{"power", "process"} {
		var mu sync.Mutex
		var asked time.Time
		var whole, untilTool []time.Duration
		model, tools := h.NewModel(b), h.NewToolServer(b)
		model.Otherwise(func(call *h.Call) h.Reply {
			mu.Lock()
			defer mu.Unlock()
			if call.Step > 0 {
				whole = append(whole, time.Since(asked))
			}
			asked = time.Now()
			if call.Step == steps {
				return h.Reply{Text: "Done."}
			}
			return h.Reply{Text: "Writing.", Tools: []h.ToolUse{{Name: "lab__write", Arguments: `{"path":"a"}`}}}
		})
		tools.Answer(func(context.Context, h.ToolRun) *mcp.CallToolResult {
			mu.Lock()
			defer mu.Unlock()
			untilTool = append(untilTool, time.Since(asked))
			return h.TextResult(h.Words(100))
		})
		server := h.Start(b, model.Env(), h.Env{"CHATKEEP_DURABILITY": durability})
		server.AddTools(tools, "never")
		ann := server.Member()
		for range replies {
			ann.Stream(ann.Send("", "Go").Task).UntilDone()
		}
		server.Stop()

		median := measure.Median(whole)
		measure.Row("%s | %d | %.1f ms | %.1f ms | %.1f ms | %s", durability, len(whole), measure.Milliseconds(median),
			measure.Milliseconds(measure.Percentile(whole, 95)), measure.Milliseconds(measure.Median(untilTool)),
			measure.Verdict(median <= 15*time.Millisecond))
	}
}

// BenchmarkWaiting compares a server that has many waiting tasks with the same one when it had few.
func BenchmarkWaiting(b *testing.B) {
	const few = 200 // enough to fill the pools of connections
	model := h.NewModel(b)
	model.Run("Go", h.Reply{Text: h.Words(20), Tools: []h.ToolUse{{Name: "lab__write", Arguments: `{"path":"a"}`}}})
	server := h.Start(b, model.Env(), h.Env{
		"CHATKEEP_METRICS_TOKEN": "0123456789abcdef", "CHATKEEP_USER_TASK_LIMIT": "0", "CHATKEEP_DURABILITY": "process",
	})
	server.AddTools(h.NewToolServer(b), "writes")
	users := []*h.Client{server.Member(), server.Member(), server.Member(), server.Member()}

	measure.Table("Waiting tasks", "Server", "Goroutines", "Heap after the last collection", "Resident")
	total := 0
	for _, more := range []int{few, *waiting} {
		total += more
		var senders sync.WaitGroup
		for _, user := range users {
			senders.Go(func() { startWaiting(b, user, more/len(users)) })
		}
		senders.Wait()
		report(b, server, total, "that started them")
		server.Stop()
		server.Start()
		report(b, server, total, "after a restart")
	}
}

func startWaiting(b *testing.B, user *h.Client, n int) {
	for range n {
		sent, err := user.Try(http.MethodPost, h.Records("messages"), h.Fields{"content": "Go"})
		if err == nil {
			_, err = user.Try(http.MethodGet, "/api/chat/tasks/"+sent.Str("task")+"/status?wait=60", nil)
		}
		if err != nil {
			b.Error(err)
			return
		}
	}
}

func report(b *testing.B, server *h.Server, total int, which string) {
	h.Eventually(b, "every task to be parked", func() bool {
		now := server.Metrics()
		return now["replies_waiting"] == float64(total) && now["replies_in_flight"] == 0
	})
	h.CloseIdleConnections()
	time.Sleep(2 * time.Second)
	now := server.Metrics()
	resident, _ := measure.Memory(b, server.PID())
	// The next collection is due at twice what the last one left.
	measure.Row("%d | %s | %.0f | %.1f MB | %.0f MB",
		total, which, now["go_goroutines"], now["go_memstats_next_gc_bytes"]/2/(1<<20), resident)
}
