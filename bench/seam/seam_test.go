// Package seam_test cuts a trained model's greedy replies at random, and compares what Chatkeep
// makes of each with the uncut reply.
package seam_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/chatkeep/chatkeep/bench/measure"
	h "github.com/chatkeep/chatkeep/tests/harness"
	"github.com/chatkeep/chatkeep/tests/trained"
)

var (
	seed    = flag.Uint64("seed", 1, "chooses the cuts")
	slots   = flag.Int("slots", 50, "how many replies the model writes at once")
	results = flag.String("results", "", "a file for every reply, as JSON")
)

// maxTokens caps the uncut reply, and a prefill's rest. Told to go on, a model often starts over, and needs more.
var maxTokens = map[string]int{"prefill": 40, "instruct": 64}

// exactNumbers keep llama.cpp's rounding, which differs with the size of a batch, from changing a greedy choice.
var exactNumbers = []string{"--flash-attn", "off", "--cache-type-k", "f32", "--cache-type-v", "f32"}

var (
	tasks = []string{
		"Explain %s in three sentences.", "List five facts about %s.", "Write a short poem about %s.",
		"Write a Python function about %s.", "Make a Markdown table about %s.", "Write an email to a friend about %s.",
		"Tell a story about %s.", "Give me JSON that describes %s.", "Write a shell script about %s.",
		"How would you teach a child about %s?",
	}
	subjects = []string{
		"tides", "sorting", "bread", "prime numbers", "volcanoes", "chess", "calendars", "bicycles", "taxes", "bees",
	}
)

// outcome is one cut reply. Rest is the model's own answer when asked to go on.
type outcome struct {
	Mode, Prompt, Uncut, Saved, Rest, Result string
	// Capped says that the uncut reply was ended by the limit on tokens, so the result may run past it.
	Capped bool
}

func BenchmarkSeam(b *testing.B) {
	proxy := newCutter(b, trained.LlamaServer(b, 256, *slots, exactNumbers...))
	server := h.Start(b, h.Env{
		"CHATKEEP_MODEL_URL": proxy.URL + "/v1", "CHATKEEP_MODEL": trained.Name, "CHATKEEP_USER_TASK_LIMIT": "0",
		"CHATKEEP_MODEL_STALL_TIMEOUT": "1h",
	})
	owner := server.Owner()
	agent := owner.List("agents", "default = true").OK().At("items.0")
	use := func(mode string) {
		owner.Update("providers", agent.Str("provider"), h.Fields{"continue": mode}).OK()
		owner.Update("agents", agent.Str("id"), h.Fields{"maxTokens": maxTokens[mode], "options": h.Fields{"temperature": 0}}).OK()
	}

	var prompts []string
	for _, task := range tasks {
		for _, subject := range subjects {
			prompts = append(prompts, fmt.Sprintf(task, subject))
		}
	}
	use("prefill")
	uncut := askAll(owner, prompts)
	random := rand.New(rand.NewPCG(*seed, 0))
	for _, prompt := range prompts {
		reply := proxy.recording(prompt)
		reply.cut = 1 + random.IntN(len(reply.events)-1)
	}

	var all []outcome
	measure.Table("Mode", "Cuts", "Identical", "Repeat", "Skip", "Broken word", "Broken fence", "Other words")
	for _, mode := range []string{"prefill", "instruct"} {
		use(mode)
		var counts tally
		for i, result := range askAll(owner, prompts) {
			reply := proxy.recording(prompts[i])
			o := outcome{
				Mode: mode, Prompt: prompts[i], Uncut: uncut[i].Str("content"), Result: result.Str("content"),
				Saved: textOf(reply.events[:reply.cut]...), Rest: textOf(reply.rest...),
				Capped: uncut[i].Str("finishReason") == "length",
			}
			counts.add(o)
			all = append(all, o)
		}
		measure.Row("%s | %d | %d | %d | %d | %d | %d | %d", mode, len(prompts),
			counts.identical, counts.repeat, counts.skip, counts.brokenWord, counts.brokenFence, counts.otherWords)
	}
	if *results != "" {
		encoded, _ := json.MarshalIndent(all, "", " ")
		if err := os.WriteFile(*results, encoded, 0o600); err != nil {
			b.Fatal(err)
		}
	}
}

// askAll returns the messages that answer the prompts, each in a chat of its own.
func askAll(user *h.Client, prompts []string) []h.Response {
	replies := make([]h.Response, len(prompts))
	var asking errgroup.Group
	asking.SetLimit(*slots)
	for i, prompt := range prompts {
		asking.Go(func() error {
			task := user.Send("", prompt).Task
			for user.Status(task).Str("completedAt") == "" {
				time.Sleep(3 * time.Second)
			}
			replies[i] = user.View("messages", task).OK()
			return nil
		})
	}
	_ = asking.Wait()
	return replies
}
