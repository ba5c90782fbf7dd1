package aisdk

import (
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	rememberedReplies = 10_000
	// resumeWindow is how soon after loading history a page resumes.
	resumeWindow = time.Minute
)

// deliveries remembers how much of each reply clients were given, to decide whether a
// resuming client is sent a reply that has ended.
//
// The SDK's request to resume says nothing of what the client holds, and a reply
// can end just before it arrives. Sending the reply again is always right, but
// would run the page's onFinish at every load. So it is skipped only when someone
// has just loaded history with the whole reply and nobody is known to hold a part of it.
type deliveries struct {
	mu      sync.Mutex
	replies *simplelru.LRU[string, delivery]
}

type delivery struct {
	wholeAt time.Time // when a client last loaded all of it
	partial int       // clients that may yet come back for the rest
}

func newDeliveries() *deliveries {
	replies, _ := simplelru.NewLRU[string, delivery](rememberedReplies, nil) // fails only for a size below 1
	return &deliveries{replies: replies}
}

// note records that a client was given the whole of a reply, or less.
func (d *deliveries) note(task string, whole bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	given, _ := d.replies.Get(task)
	if whole {
		given.wholeAt = time.Now()
	} else {
		given.partial++
	}
	d.replies.Add(task, given)
}

// resume counts a client as having come back, and reports whether it may lack some of the reply.
func (d *deliveries) resume(task string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	given, _ := d.replies.Get(task)
	if given.partial == 0 {
		return time.Since(given.wholeAt) > resumeWindow
	}
	given.partial--
	d.replies.Add(task, given)
	return true
}
