package agent_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat/chattest"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/usage"
	"github.com/chatkeep/chatkeep/app/writequeue"
)

// gatewayTest is a Gateway, and an agent whose model answers "Yes".
type gatewayTest struct {
	*chattest.DB
	gateway  *agent.Gateway
	agent    *agent.Agent
	provider *agent.Provider
	// requests has the body of each call to the model.
	requests chan string
}

func newGatewayTest(t *testing.T) *gatewayTest {
	g := &gatewayTest{DB: chattest.New(t), requests: make(chan string, 10)}
	server := httptest.NewServer(http.HandlerFunc(g.serveModel))
	t.Cleanup(server.Close)
	g.gateway = agent.NewGateway(g.App, agent.GatewayOptions{Ledger: usage.NewLedger(g.App, new(writequeue.Queue))})
	g.agent = g.AddAgent(server.URL)
	provider, err := records.ByID[agent.Provider](g.App, g.agent.Provider())
	g.Must(err)
	g.provider = provider
	return g
}

func (g *gatewayTest) serveModel(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch {
	case r.URL.Path == "/models":
		_, _ = io.WriteString(w, `{"data":[{"id":"test"}]}`)
	case r.Header.Get("Authorization") == "Bearer wrong":
		w.WriteHeader(http.StatusUnauthorized)
	default:
		g.requests <- string(body)
		_, _ = io.WriteString(w, `data: {"choices":[{"delta":{"content":"Yes"},"finish_reason":"stop"}]}`+"\n\n")
	}
}

func (g *gatewayTest) setConcurrency(n int) {
	g.provider.Set("concurrency", n)
	g.Must(g.App.Save(g.provider))
}

func (g *gatewayTest) newSlot() *agent.Slot {
	client, err := g.gateway.Client(g.agent.Id, nil)
	g.Must(err)
	return client.NewSlot()
}

// tryAcquire reports whether the slot was free, and gives up as soon as it would have to wait.
func tryAcquire(t *testing.T, slot *agent.Slot) bool {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	return slot.Acquire(ctx, cancel) == nil
}

func TestClientsShareTheirProvidersSlots(t *testing.T) {
	g := newGatewayTest(t)
	for range 3 {
		if !tryAcquire(t, g.newSlot()) {
			t.Fatal("a provider without a limit made a call wait")
		}
	}

	g.setConcurrency(1)
	first, second := g.newSlot(), g.newSlot()
	if !tryAcquire(t, first) || tryAcquire(t, second) {
		t.Fatal("a limit of one did not let exactly one call through")
	}
	second.Release()
	if tryAcquire(t, second) {
		t.Fatal("releasing a slot that was not held made room")
	}
	first.Release()
	first.Release()
	if !tryAcquire(t, second) || tryAcquire(t, first) {
		t.Fatal("releasing a slot twice did not make room for exactly one call")
	}

	g.setConcurrency(2)
	if !tryAcquire(t, g.newSlot()) {
		t.Fatal("a new limit did not apply to the next client")
	}
}

func TestAskWaitsForASlotAndGivesItBack(t *testing.T) {
	g := newGatewayTest(t)
	g.setConcurrency(1)
	held := g.newSlot()
	g.Must(held.Acquire(t.Context(), func() {}))
	client, err := g.gateway.Client(g.agent.Id, nil)
	g.Must(err)
	question := agent.Question{Text: "Well?"}

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = client.Ask(ctx, question)
	if !errors.Is(err, context.DeadlineExceeded) || len(g.requests) > 0 {
		t.Fatalf("with the only slot held: %d calls, %v", len(g.requests), err)
	}

	held.Release()
	answer, err := client.Ask(t.Context(), question)
	if answer != "Yes" || err != nil {
		t.Fatalf("with the slot free: %q, %v", answer, err)
	}
	if !tryAcquire(t, held) {
		t.Error("the question kept its slot")
	}
}

func TestAskKeepsTheAgentsOptionsButNotItsFormat(t *testing.T) {
	g := newGatewayTest(t)
	g.agent.Set("options", `{"temperature": 0.5, "response_format": {"type": "json_object"}}`)
	g.agent.SetInstructions("Talk like a pirate.")
	g.Must(g.App.Save(g.agent))

	client, err := g.gateway.Client(g.agent.Id, nil)
	g.Must(err)
	question := agent.Question{User: "u1", System: "Be brief.", Text: "Well?", MaxTokens: 9}
	_, err = client.Ask(t.Context(), question)
	g.Must(err)
	got := gjson.Get(<-g.requests, "[model,user,max_tokens,temperature,response_format,messages.#.content]").Raw
	if want := `["test","u1",9,0.5,["Be brief.","Well?"]]`; got != want {
		t.Errorf("sent %s, want %s", got, want)
	}
}

func TestAnAgentWithoutItsRecordsIsDeleted(t *testing.T) {
	g := newGatewayTest(t)
	g.Must(g.App.Delete(g.provider))
	for _, id := range []string{g.agent.Id, "nosuchagent0000", ""} {
		_, err := g.gateway.Client(id, nil)
		if !errors.Is(err, agent.ErrDeleted) {
			t.Errorf("agent %q: %v", id, err)
		}
	}
}

func TestTheGuideAnswersWithoutADatabase(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, err := agent.NewGateway(nil, agent.GatewayOptions{}).Client(agent.GuideID, nil)
		if err != nil || client.Continuation != agent.ContinuePrefill {
			t.Fatalf("%+v, %v", client, err)
		}
		answer, err := client.Ask(t.Context(), agent.Question{Text: "How do I restore a backup?"})
		if err != nil || !strings.Contains(answer, "built-in guide") {
			t.Errorf("%q, %v", answer, err)
		}
	})
}

func TestCheckTriesAProviderAsItIsAboutToBeSaved(t *testing.T) {
	g := newGatewayTest(t)
	models, err := g.gateway.Check(t.Context(), g.provider)
	if err != nil || len(models) != 1 || models[0].ID != "test" {
		t.Errorf("%v, %v", models, err)
	}

	g.provider.SetKey("wrong")
	_, err = g.gateway.Check(t.Context(), g.provider)
	failure, ok := errors.AsType[*model.Error](err)
	if !ok || failure.Status != http.StatusUnauthorized || err.Error() != failure.Message {
		t.Errorf("with a wrong key: %v", err)
	}
}
