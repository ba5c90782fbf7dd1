package api

import (
	"io"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// This file keeps one caller's reads from taking the database's connections or the server's memory.

const (
	// smallAnswer never waits for memory. A socket's own buffers hold as much.
	smallAnswer = 256 << 10
	// A streamed chat that takes no more than smallStream never waits. One of the longest messages takes largeStream.
	smallStream = 1 << 20
	largeStream = 18 << 20
)

// limitRead is the middleware for a route that builds its answer whole.
func (h *handlers) limitRead(e *core.RequestEvent) error {
	return h.answerInTurn(e, 1, h.newReservation(e))
}

// answerInTurn runs the rest of a request in the caller's turn at the database. The turn
// lasts until there is memory for the answer, so that only a few answers are ever without.
func (h *handlers) answerInTurn(e *core.RequestEvent, connections int64, memory *httpx.Reservation) error {
	defer memory.Release()
	if _, err := e.RequestInfo(); err != nil { // reads the body, which may be slow to come
		return httpx.UnreadableBody(err)
	}
	var answer *httpx.Answer
	err := httpx.RunQueries(e, h.queries, connections, func() (err error) {
		answer, err = httpx.RecordAnswer(e)
		memory.Release()
		if err != nil || answer.Size <= smallAnswer {
			return err
		}
		return memory.Reserve(answer.Size)
	})
	if err != nil {
		e.Response.Header().Del("Content-Length") // of an answer that is not sent
		return err
	}
	return answer.Send(e, memory)
}

// inTurn returns what query finds, once the caller's turn at the database has come.
func inTurn[T any](h *handlers, e *core.RequestEvent, query func() (T, error)) (result T, err error) {
	err = httpx.RunQueries(e, h.queries, 1, func() error {
		result, err = query()
		return err
	})
	return result, err
}

// openChat opens a chat that will be streamed, and reserves the memory for that.
func (h *handlers) openChat(
	e *core.RequestEvent, memory *httpx.Reservation, open func() (*export.Chat, error),
) (*export.Chat, error) {
	opened, err := inTurn(h, e, open)
	if err != nil || opened.MemoryToWrite() <= smallStream {
		return opened, err
	}
	if err := memory.Reserve(opened.MemoryToWrite()); err != nil {
		return nil, err
	}
	return open() // again, so that a request holds nothing while it waits
}

// inBatches returns produce with memory reserved, for a streamed answer whose size is not known.
func (h *handlers) inBatches(e *core.RequestEvent, produce func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		memory := h.newReservation(e)
		defer memory.Release()
		if err := memory.Reserve(largeStream); err != nil {
			return err
		}
		return memory.Paced(produce)(w)
	}
}

func (h *handlers) newReservation(e *core.RequestEvent) *httpx.Reservation {
	return httpx.NewReservation(e, h.memory, httpx.CallerKey(e.Auth))
}
