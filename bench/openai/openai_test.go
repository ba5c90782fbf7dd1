// Package openai compares /v1 with the native routes, and measures what a long conversation stores.
package openai

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/bench/measure"
	h "github.com/chatkeep/chatkeep/tests/harness"
)

const completions = "/v1/chat/completions"

var (
	replies = flag.Int("replies", 100, "how many replies run at once")
	rounds  = flag.Int("rounds", 5, "how often each route takes its turn")
)

// A route asks for one reply, and returns its text.
type route func(key *h.Client, agent string) (string, error)

func native(key *h.Client, agent string) (string, error) {
	sent, err := key.Try(http.MethodPost, h.Records("messages"), h.Fields{"content": "Go", "agent": agent})
	if err != nil {
		return "", err
	}
	return readStream(key, http.MethodGet, "/api/chat/tasks/"+sent.Str("task")+"/stream", nil, "text")
}

func streamed(key *h.Client, agent string) (string, error) {
	body := h.Fields{"model": agent, "messages": []h.Fields{{"role": "user", "content": "Go"}}, "stream": true}
	return readStream(key, http.MethodPost, completions, body, "choices.0.delta.content")
}

func plain(key *h.Client, agent string) (string, error) {
	body := h.Fields{"model": agent, "messages": []h.Fields{{"role": "user", "content": "Go"}}}
	answer, err := key.Try(http.MethodPost, completions, body)
	return answer.Str("choices.0.message.content"), err
}

// readStream joins what a stream's events have at a path.
func readStream(key *h.Client, method, path string, body any, textPath string) (string, error) {
	request, err := key.Request(context.Background(), method, path, body)
	if err != nil {
		return "", err
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	var text strings.Builder
	lines := bufio.NewScanner(answer.Body)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		if data, isData := strings.CutPrefix(lines.Text(), "data: "); isData {
			text.WriteString(gjson.Get(data, textPath).Str)
		}
	}
	return text.String(), lines.Err()
}

func BenchmarkCPU(b *testing.B) { compareCPU(b, streamed, plain) }

// compareCPU has the routes take turns on one server, and gives the median of each one's rounds.
func compareCPU(b *testing.B, streamed, plain route) {
	model := h.NewModel(b)
	server := h.Start(b, model.Env(), h.Env{"CHATKEEP_USER_TASK_LIMIT": "0"})
	key := server.Member().Key(nil)
	agent := key.Get("/v1/models").OK().Str("data.0.id")

	measure.Table(fmt.Sprint(*replies, " replies at once"), "Native", "`/v1`, streamed", "`/v1`, plain",
		"Streamed to native",
		"Target of 1.2")
	for _, load := range []struct {
		name   string
		tokens int
		pace   time.Duration
	}{
		{"20 tokens each, at 30 a second", 20, time.Second / 30},
		{"300 tokens each, at 30 a second", 300, time.Second / 30},
		{"2,000 tokens each, unpaced", 2000, 0},
	} {
		text := h.Words(load.tokens)
		model.On("Go", h.Reply{Text: text, Pace: load.pace})
		var costs [3][]float64
		for range *rounds {
			for i, ask := range []route{native, streamed, plain} {
				before := measure.CPU(b, server.PID())
				var callers sync.WaitGroup
				for range *replies {
					callers.Go(func() {
						if got, err := ask(key, agent); err != nil || got != text {
							b.Errorf("a reply of %d bytes came as %d: %v", len(text), len(got), err)
						}
					})
				}
				callers.Wait()
				used := measure.CPU(b, server.PID()) - before
				costs[i] = append(costs[i], float64(used.Microseconds())/float64(*replies*load.tokens))
			}
		}
		ratio := measure.Median(costs[1]) / measure.Median(costs[0])
		measure.Row("%s | %.1f µs | %.1f µs | %.1f µs | %.2f | %s", load.name, measure.Median(costs[0]),
			measure.Median(costs[1]), measure.Median(costs[2]), ratio, measure.Verdict(ratio <= 1.2))
	}
}

// BenchmarkStorage sends a conversation whole with every turn. All questions are equally long, and all replies too.
func BenchmarkStorage(b *testing.B) {
	model := h.NewModel(b)
	model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: h.Words(150)} })
	server := h.Start(b, model.Env())
	key := server.Member().Key(nil)
	agent := key.Get("/v1/models").OK().Str("data.0.id")

	measure.Table("Turn", "Request", "Stored", "Chats")
	var messages []any
	stored := map[int]int{}
	for turn := 1; turn <= 100; turn++ {
		messages = append(messages, h.Fields{"role": "user", "content": fmt.Sprintf("%03d %s", turn, h.Words(30))})
		isShown, before := turn == 1 || turn == 2 || turn == 100, 0
		if isShown {
			before = storedBytes(b, server)
		}
		body := h.Fields{"model": agent, "messages": messages}
		answer := key.Post(completions, body).OK()
		if isShown {
			stored[turn] = storedBytes(b, server) - before
			sent := measure.Must(key.Request(b.Context(), http.MethodPost, completions, body)).ContentLength
			measure.Row("%d | %d bytes | %d bytes | %d", turn, sent, stored[turn],
				key.List("sessions", "").OK().Num("totalItems"))
		}
		messages = append(messages, answer.Get("choices.0.message").Value())
	}
	fmt.Println("\nThe hundredth turn stores no more than the first:", measure.Verdict(stored[100] <= stored[1]))
}

// storedBytes adds up the values in all rows of the database. It leaves out the search
// index's own tables, which merge their segments at times of their choosing.
func storedBytes(b *testing.B, server *h.Server) (bytes int) {
	db := server.DB("data.db")
	var query string
	err := db.QueryRowContext(b.Context(), `
		SELECT 'SELECT CAST(' || group_concat(size, ' + ') || ' AS INTEGER)' FROM (
			SELECT format('(SELECT %s FROM "%w")',
				group_concat(format('total(octet_length("%w"))', c.name), ' + '), t.name) AS size
			FROM pragma_table_list t, pragma_table_info(t.name) c
			WHERE t.type = 'table' AND t.schema = 'main' GROUP BY t.name)`).Scan(&query)
	if err == nil {
		err = db.QueryRowContext(b.Context(), query).Scan(&bytes)
	}
	if err != nil {
		b.Fatal(err)
	}
	return bytes
}
