// Package pool has workers on other machines make the calls to a model. A Hub gives the server a
// model.Model for each pool, and a Worker answers for one. They meet in NATS JetStream.
//
// Each call has a subject of its own, which is its log:
//
//	hub:    job, images…, empty entry          then a ticket in the pool's queue
//	worker: empty event, events…, last event   an empty one whenever the model is silent
//
// Every write names the message that it follows, and NATS refuses it if the log ends otherwise. So only
// one worker can begin a call, however often its ticket is delivered, and nothing is stored twice.
// The hub ends a call by purging its log. That erases the text, stops the worker at its next write,
// and shuts out one that was only paused.
package pool

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/chatkeep/chatkeep/app/model"
)

// protocol must be raised whenever a job, a ticket or an event changes, with the types of package model
// in them. Workers take only the tickets of their own protocol.
const protocol = 2

// A pool has two queues, so that a quick question never waits behind replies.
var (
	replyQueue    = fmt.Sprint("replies-", protocol)
	questionQueue = fmt.Sprint("questions-", protocol)
)

// IsName reports whether name can be a pool's. It becomes a part of subjects.
func IsName(name string) bool { return namePattern.MatchString(name) }

var namePattern = regexp.MustCompile(`^[a-z0-9_-]{1,40}$`)

// NameRule says what IsName takes.
const NameRule = "a pool's name has up to 40 lower-case letters, digits, hyphens and underscores"

// Each pool has its own stream and subjects, so that NATS can keep a worker from reading another pool.
const streamPrefix = "CHATKEEP_"

func subject(pool, rest string) string { return "chatkeep." + pool + "." + rest }

// Call names one call to a pool. No name is used twice.
type Call struct {
	Pool string `json:"pool"`
	ID   string `json:"id"`
	// Sent says that an earlier process has sent the call, so that it is only to be followed.
	Sent bool `json:"-"`
}

// subject takes "log" for the call's log, or a queue for its ticket.
func (c Call) subject(last string) string { return subject(c.Pool, "calls."+c.ID+"."+last) }

// What a job can ask for.
const (
	askReply       = "reply"
	askModels      = "models"
	askContextSize = "contextSize"
	askPrefill     = "prefill"
	askVectors     = "vectors"
)

// job is a call's first entry. It has no address and no key: those are the worker's own.
type job struct {
	Ask          string
	API, Preset  string
	StallTimeout time.Duration
	Request      model.Request
	Texts        []string `json:",omitempty"`
	// HasPeers says that the pool has other workers, to which a failing one can leave its calls.
	HasPeers bool
}

func (j job) queue() string {
	if j.Ask == askReply {
		return replyQueue
	}
	return questionQueue
}

// images are those of the request, in the order of the entries that follow the job.
func (j job) images() (images []model.Image) {
	for _, message := range j.Request.Messages {
		images = append(images, message.Images...)
		for _, call := range message.ToolCalls {
			images = append(images, call.Result.Images...)
		}
	}
	return images
}

// ticket offers a call to the workers.
type ticket struct {
	ID string
	// After is the sequence number of the hub's last message in the log.
	After uint64
}

// event is an entry that a worker writes.
type event struct {
	Deltas []model.Delta `json:",omitempty"`
	End    *outcome      `json:",omitempty"`
}

// outcome is the answer to a job, in the fields for what it asked.
type outcome struct {
	// Worker is the ID of the one that has answered.
	Worker       string
	Failure      *model.Error
	Result       model.Result
	Models       []model.Info
	ContextSize  int
	TakesPrefill bool
	Vectors      [][]float32
}

// workersFailure returns the failure in err if it may lie with one worker's model server, and not with the request.
// That server is down or broken, or the worker has the wrong address or key, or lacks the model.
func workersFailure(err error) *model.Error {
	failure, ok := errors.AsType[*model.Error](err)
	if !ok || failure.Fault == model.Overflow {
		return nil
	}
	setUp := []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed}
	isServers := failure.Status >= http.StatusInternalServerError || slices.Contains(setUp, failure.Status)
	if failure.Fault == model.Unreachable || isServers {
		return failure
	}
	return nil
}
