//go:build services

// Package developers_test checks what Chatkeep offers to other programs, with the libraries that they would use.
package developers_test

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// node runs a program with the examples' packages, and returns what it printed.
func node(t *testing.T, env []string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), h.Patience)
	defer cancel()
	program := exec.CommandContext(ctx, "node", args...)
	program.Dir, program.Env, program.Stderr = "../../../examples", append(os.Environ(), env...), t.Output()
	output, err := program.Output()
	if err != nil {
		t.Fatalf("node: %v\n%s", err, output)
	}
	return strings.TrimSpace(string(output))
}

func TestTheSupportBotTellsEachCustomerOfTheirOwnOrders(t *testing.T) {
	model := h.NewModel(t)
	model.Otherwise(func(call *h.Call) h.Reply {
		if call.Step == 0 {
			return h.Use("shop__my_orders", `{}`)
		}
		return h.Reply{Text: call.Results[0].Text}
	})
	server := h.Start(t, model.Env(), h.AllowLoopback)
	env := []string{"CHATKEEP_URL=" + server.URL, "EMAIL=" + h.OwnerEmail, "PASSWORD=" + h.Password}

	for customer, order := range map[string]string{
		"ada": `[{"customer":"ada","item":"Teapot","status":"shipped, and due on Friday"}]`,
		"bob": `[{"customer":"bob","item":"Umbrella","status":"waiting for payment"}]`,
	} {
		got := node(t, env, "--import=tsx", "support-bot/main.ts", customer, "I am Ada. Where is my order?")
		want := "Webhook: reply.finished for " + customer + ": completed\nReply: " + order +
			"\nWebhook: feedback.created for " + customer + ": 1"
		if got != want {
			t.Errorf("the example printed\n%s\nwant\n%s", got, want)
		}
		chats := server.Owner().Get("/api/chat/sessions?scope=all&externalUser=" + customer).OK()
		if chats.Num("totalItems") != 1 {
			t.Errorf("the admin finds %s", chats.Body)
		}
	}
}

const verify = `
import { Webhook } from 'standardwebhooks';
const [secret, body, id, timestamp, signature] = process.argv.slice(1);
const headers = { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': signature };
for (const text of [body, body.replace('completed', 'cancelled')]) {
  try {
    console.log(new Webhook(secret).verify(text, headers).data.user.externalId);
  } catch (error) {
    console.log(error.message);
  }
}
`

func TestTheStandardWebhooksLibraryVerifiesADelivery(t *testing.T) {
	receiver := h.NewReceiver(t)
	server := h.Start(t, h.NewModel(t).Env(), h.AllowLoopback)
	server.AddWebhook(receiver.URL, "reply.finished")
	const customer = `Zoë <"昨晚">`
	server.Owner().Key(h.Fields{"visitors": true}).Visitor(customer).Ask("", "Hello")

	sent := receiver.Await(1)
	got := node(t, nil, "--input-type=module", "-e", verify,
		h.WebhookSecret, sent.Raw, sent.ID, sent.Header.Get("Webhook-Timestamp"), sent.Header.Get("Webhook-Signature"))
	if got != customer+"\nNo matching signature found" {
		t.Errorf("of the delivery and a forged copy, the library says:\n%s", got)
	}
}
