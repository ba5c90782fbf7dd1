package openai

import (
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Try is what tells whether a request is another try of an earlier one.
type Try struct {
	Route, IdempotencyKey string
	// IsRetry is the client's word that it has sent this body before. OpenAI's send no key by themselves.
	IsRetry bool
	Body    []byte
}

// tryDigests stand for a Try of one caller's. idempotency is empty without a key.
type tryDigests struct {
	body, idempotency digest
	isRetry           bool
	// wasRefused says that an earlier try with this body was turned away, and so has no task.
	wasRefused bool
}

func (t Try) digests(actor access.Actor) tryDigests {
	digests := tryDigests{body: digestOf(actor.ID, actor.Key, t.Route, sumOf(t.Body)), isRetry: t.IsRetry}
	if t.IdempotencyKey != "" {
		digests.idempotency = digestOf(actor.ID, actor.Key, t.IdempotencyKey)
	}
	return digests
}

var errKeyReused = &Error{
	Status: http.StatusBadRequest, Code: "idempotency_key_reused", Param: "Idempotency-Key",
	Message: "This Idempotency-Key was used for another request within the last ten minutes.",
}

// join returns the reply to an earlier try, or one that is not Joined.
func (s *Service) join(app core.App, actor access.Actor, try tryDigests) (Reply, error) {
	if try.idempotency == "" && !try.isRetry {
		return Reply{}, nil
	}
	earlier, err := earlierTries(app, try)
	if err != nil || len(earlier) == 0 {
		return Reply{}, err
	}
	var tasks []string
	for _, found := range earlier {
		if found.Body != try.body {
			return Reply{}, errKeyReused
		}
		tasks = append(tasks, found.Task)
	}
	id, wasFree := s.claims.takeOne(tasks)
	if !wasFree && try.wasRefused { // they are all another request's
		return Reply{}, nil
	}
	task, err := s.chats.In(app).Task(actor, id)
	if err != nil {
		return Reply{}, problem.IgnoreNotFound(err)
	}
	r := replyOf(task)
	r.Joined = true
	return r, nil
}

type earlierTry struct {
	Task string
	Body digest
}

// earlierTries lists the calls that a try may repeat, newest first.
func earlierTries(app core.App, try tryDigests) (earlier []earlierTry, err error) {
	same := "body = {:body}"
	if try.idempotency != "" {
		same = "idempotency = {:idempotency} AND idempotency != ''"
	}
	err = app.DB().NewQuery(`
		SELECT task, body
		FROM (SELECT task, body, rowid AS n FROM openai_calls WHERE ` + same + ` ORDER BY rowid DESC LIMIT 1000)
			CROSS JOIN tasks ON tasks.id = task CROSS JOIN sessions ON sessions.id = tasks.session
		WHERE completedAt = '' OR completedAt > {:since} ORDER BY n DESC`).
		Bind(dbx.Params{
			"body": try.body, "idempotency": try.idempotency, "since": records.Date(time.Now().Add(-retryWindow)),
		}).All(&earlier)
	return earlier, problem.Wrap(err, "look for an earlier try")
}

// claims are the tasks that a request of this process is waiting for, or has been given. A program may
// send one body many times at once, for several samples, and each retry must then find a task of its own.
type claims struct {
	mu    sync.Mutex
	since map[string]time.Time
}

// takeOne claims the first of the tasks that is free, or else the first.
func (c *claims) takeOne(tasks []string) (taken string, wasFree bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken = tasks[0]
	for _, task := range tasks {
		if c.since[task].IsZero() {
			taken, wasFree = task, true
			break
		}
	}
	if c.since == nil {
		c.since = map[string]time.Time{}
	}
	c.since[taken] = time.Now()
	return taken, wasFree
}

func (c *claims) release(task string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.since, task)
}

func (c *claims) forgetBefore(limit time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.since, func(_ string, since time.Time) bool { return since.Before(limit) })
}

// releaseIfUnanswered frees the task of a request that has ended before its reply. A task
// is let go of before its readers are told, so one that has been answered is not at work.
func (s *Service) releaseIfUnanswered(task string) {
	if s.replies.IsAtWork(task) {
		s.claims.release(task)
	}
}
