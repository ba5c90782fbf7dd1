// Package tests tries the built binary as its users would.
package tests

import (
	"database/sql"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// startChat begins a parallel test with a server, its model and a member.
func startChat(t *testing.T, envs ...h.Env) (*h.Server, *h.Model, *h.Client) {
	t.Helper()
	t.Parallel()
	model := h.NewModel(t)
	server := h.Start(t, append([]h.Env{model.Env()}, envs...)...)
	return server, model, server.Member()
}

// heldReply is a reply that the model has stopped in the middle of, until its gate opens.
type heldReply struct {
	h.Sent
	gate        *h.Gate
	stream      *h.Stream
	shown, text string
}

// holdReply sends prompt and returns once a reader has seen 20 of the reply's 50 tokens.
func holdReply(model *h.Model, user *h.Client, session, prompt string) heldReply {
	text := h.Words(50)
	held := heldReply{gate: h.NewGate(20), shown: h.FirstTokens(text, 20), text: text}
	model.On(prompt, h.Reply{Text: text, Gate: held.gate})
	held.Sent = user.Send(session, prompt)
	held.stream = user.Stream(held.Task)
	held.stream.UntilText(held.shown)
	return held
}

// wantReply waits for a task, checks it and its message, and returns the message.
func wantReply(t *testing.T, user *h.Client, task, status, text string) h.Response {
	t.Helper()
	end := user.Wait(task)
	h.Equal(t, "status, with error "+end.Str("error"), end.Str("status"), status)
	h.Equal(t, "response", end.Str("response"), text)
	message := user.View("messages", task).OK()
	h.Equal(t, "message", []string{message.Str("role"), message.Str("status"), message.Str("content")}, []string{"assistant", status, text})
	return message
}

func textsOf(call *h.Call) (texts []string) {
	for _, turn := range call.Turns {
		texts = append(texts, turn.Text)
	}
	return texts
}

func countRows(t *testing.T, db *sql.DB, from string, args ...any) (n int) {
	t.Helper()
	if err := db.QueryRowContext(t.Context(), "SELECT count(*) FROM "+from, args...).Scan(&n); err != nil {
		t.Fatal(err)
	}
	return n
}

func execSQL(t *testing.T, db *sql.DB, statement string, args ...any) {
	t.Helper()
	if _, err := db.ExecContext(t.Context(), statement, args...); err != nil {
		t.Fatal(err)
	}
}

// blockWrites makes the server's writes to a database fail, until release is called.
func blockWrites(t *testing.T, db *sql.DB) (release func()) {
	t.Helper()
	tx, err := db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelSerializable}) // BEGIN IMMEDIATE
	if err != nil {
		t.Fatal(err)
	}
	return func() {
		if err := tx.Rollback(); err != nil {
			t.Fatal(err)
		}
	}
}
