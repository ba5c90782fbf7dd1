package pool

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// maxPartBytes is well within NATS's megabyte, and crosses a slow line within requestTimeout.
	maxPartBytes = 256 << 10
	// maxEntryBytes has room for the pictures of one answer.
	maxEntryBytes = 128 << 20
)

// The headers of a part.
const (
	afterHeader  = "Chatkeep-After"
	authorHeader = "Chatkeep-Author"
	moreHeader   = "Chatkeep-More"
)

// errGone means that a log has been purged, lost with NATS's memory, or taken by another worker.
var errGone = errors.New("the call is no longer in NATS")

// callLog is one reader's or writer's place in a call's log. An entry is one or more parts, each a message.
type callLog struct {
	conn    *connection
	stream  jetstream.Stream
	subject string
	author  string
	// last is the sequence number of the last part that was read or written.
	last uint64
	// onFailure is as in connection.retry.
	onFailure func() error
}

func newLog(conn *connection, stream jetstream.Stream, call Call) *callLog {
	return &callLog{conn: conn, stream: stream, subject: call.subject("log"), author: rand.Text()[:10]}
}

type part struct {
	header nats.Header
	data   []byte
}

// follows reports whether the part comes right after the one with this sequence number.
func (p *part) follows(sequence uint64) bool {
	return p.header.Get(afterHeader) == strconv.FormatUint(sequence, 10)
}

func (l *callLog) writeJSON(ctx context.Context, entry any) error {
	encoded, err := json.Marshal(entry)
	if err != nil {
		return fmt.Errorf("encode an entry: %w", err)
	}
	return l.write(ctx, bytes.NewReader(encoded))
}

// write appends an entry.
func (l *callLog) write(ctx context.Context, entry io.Reader) error {
	for {
		data, err := io.ReadAll(io.LimitReader(entry, maxPartBytes))
		if err != nil {
			return err
		}
		hasMore := len(data) == maxPartBytes
		err = l.conn.retry(ctx, l.onFailure, func(ctx context.Context) error { return l.writePart(ctx, data, hasMore) })
		if err != nil || !hasMore {
			return err
		}
	}
}

func (l *callLog) writePart(ctx context.Context, data []byte, hasMore bool) error {
	header := nats.Header{afterHeader: {strconv.FormatUint(l.last, 10)}, authorHeader: {l.author}}
	if hasMore {
		header.Set(moreHeader, "true")
	}
	message := &nats.Msg{Subject: l.subject, Header: header, Data: data}
	ack, err := l.conn.js.PublishMsg(ctx, message, jetstream.WithExpectLastSequencePerSubject(l.last))
	if err == nil {
		l.last = ack.Sequence
		return nil
	}
	if !endsOtherwise(err) {
		return orGone(err)
	}

	// An earlier try may have been stored, and only its answer lost.
	stored, err := l.stream.GetMsg(ctx, l.last+1, jetstream.WithGetMsgSubject(l.subject))
	if err != nil {
		return orGone(err)
	}
	if stored.Header.Get(authorHeader) != l.author {
		return errGone
	}
	l.last = stored.Sequence
	return nil
}

// fetchPart returns the next part, or nil if there is none yet.
func (l *callLog) fetchPart(ctx context.Context) (next *part, err error) {
	err = l.conn.retry(ctx, l.onFailure, func(ctx context.Context) error {
		stored, err := l.stream.GetMsg(ctx, l.last+1, jetstream.WithGetMsgSubject(l.subject))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		}
		if err != nil {
			return orGone(err)
		}
		next = &part{stored.Header, stored.Data}
		if !next.follows(l.last) { // the parts between have expired
			return errGone
		}
		l.last = stored.Sequence
		return nil
	})
	return next, err
}

// readEntry joins the parts that nextPart returns.
func readEntry(ctx context.Context, nextPart func(context.Context) (*part, error)) (entry []byte, err error) {
	for len(entry) <= maxEntryBytes {
		p, err := nextPart(ctx)
		if err != nil {
			return nil, err
		}
		if p == nil {
			return nil, errGone
		}
		entry = append(entry, p.data...)
		if p.header.Get(moreHeader) == "" {
			return entry, nil
		}
	}
	return nil, fmt.Errorf("an entry is larger than %d MB", maxEntryBytes>>20)
}

// endsOtherwise reports whether a write was refused because it does not follow its subject's last message.
func endsOtherwise(err error) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence ||
		refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}

// orGone turns the errors for a missing message or stream into errGone.
func orGone(err error) error {
	if errors.Is(err, jetstream.ErrMsgNotFound) || errors.Is(err, nats.ErrNoResponders) ||
		errors.Is(err, jetstream.ErrNoStreamResponse) {
		return errGone
	}
	return err
}
