package openai

import (
	"maps"
	"sync"
	"time"
)

// refusalWindow is the longest that OpenAI's clients wait before they try again.
const refusalWindow = time.Minute

// refusals counts the tries that the limit on tasks has turned away, by their body. A retry of
// one looks like any other, and would be given the reply to another request with the same body.
type refusals struct {
	mu     sync.Mutex
	byBody map[digest]refused
}

type refused struct {
	count int
	last  time.Time
}

func (r *refusals) add(body digest) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byBody == nil {
		r.byBody = map[digest]refused{}
	}
	r.byBody[body] = refused{r.byBody[body].count + 1, time.Now()}
}

// take reports whether a try with this body was refused, and counts that one as retried.
func (r *refusals) take(body digest) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	found := r.byBody[body]
	if found.count == 0 || time.Since(found.last) > refusalWindow {
		return false
	}
	r.byBody[body] = refused{found.count - 1, found.last}
	return true
}

func (r *refusals) forgetBefore(limit time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.byBody, func(_ digest, found refused) bool { return found.last.Before(limit) })
}
