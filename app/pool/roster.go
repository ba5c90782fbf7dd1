package pool

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	announceInterval = time.Second
	// announceTimeout is how long a worker counts as present after it has announced itself.
	announceTimeout = 5 * time.Second
)

// WorkerStatus is what a worker announces. Every protocol must be able to read it.
type WorkerStatus struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Version  string `json:"version"`
	Protocol int    `json:"protocol"`
	// Running is how many replies it is writing, and Concurrency how many it takes at once.
	Running     int `json:"running"`
	Concurrency int `json:"concurrency"`
	// Leaving says that it finishes its calls, and takes no more.
	Leaving bool `json:"leaving"`
	// Error says how its model server failed its latest call.
	Error string `json:"error"`
}

func (w WorkerStatus) takesCalls() bool { return w.Protocol == protocol && !w.Leaving }
func (w WorkerStatus) isFull() bool     { return w.takesCalls() && w.Running >= w.Concurrency }

// Status is what admins see of the pools.
type Status struct {
	// Configured says that the server has an address of NATS, and Error why that cannot be used now.
	Configured bool   `json:"configured"`
	Error      string `json:"error"`
	// Protocol is the one that a worker has to speak.
	Protocol int     `json:"protocol"`
	Pools    []Entry `json:"pools"`
}

// Entry is the state of one pool.
type Entry struct {
	Name string `json:"name"`
	// Waiting counts the calls that no worker has begun.
	Waiting int            `json:"waiting"`
	Workers []WorkerStatus `json:"workers"`
}

// Status lists the named pools, and any others that have workers.
func (h *Hub) Status(named []string) Status {
	status := Status{Configured: h.conn != nil, Protocol: protocol, Pools: []Entry{}}
	if h.conn != nil {
		status.Error = h.conn.trouble()
	}
	names := slices.Concat(named, h.roster.pools())
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		status.Pools = append(status.Pools, h.roster.entry(name))
	}
	return status
}

// roster knows the workers that are present, and counts the calls that wait for them.
type roster struct {
	mu      sync.Mutex
	workers map[string]heardWorker // by id
	waiting map[string]int         // by pool
}

type heardWorker struct {
	WorkerStatus
	pool string
	at   time.Time
}

func (r *roster) hear(announcement *nats.Msg) {
	heard := heardWorker{pool: strings.Split(announcement.Subject, ".")[1], at: time.Now()}
	if json.Unmarshal(announcement.Data, &heard.WorkerStatus) != nil {
		return
	}
	r.lock()
	defer r.mu.Unlock()
	r.workers[heard.ID] = heard
}

// lock also drops the workers that have fallen silent.
func (r *roster) lock() {
	r.mu.Lock()
	if r.workers == nil {
		r.workers, r.waiting = map[string]heardWorker{}, map[string]int{}
	}
	maps.DeleteFunc(r.workers, func(_ string, w heardWorker) bool { return time.Since(w.at) > announceTimeout })
}

func (r *roster) pools() (names []string) {
	r.lock()
	defer r.mu.Unlock()
	for _, w := range r.workers {
		names = append(names, w.pool)
	}
	return names
}

func (r *roster) entry(pool string) Entry {
	r.lock()
	defer r.mu.Unlock()
	entry := Entry{Name: pool, Waiting: r.waiting[pool], Workers: []WorkerStatus{}}
	for _, w := range r.workers {
		if w.pool == pool {
			entry.Workers = append(entry.Workers, w.WorkerStatus)
		}
	}
	slices.SortFunc(entry.Workers, func(a, b WorkerStatus) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return entry
}

// countWaiting counts a call as waiting until done is first called.
func (r *roster) countWaiting(pool string) (done func()) {
	add := func(n int) {
		r.lock()
		defer r.mu.Unlock()
		r.waiting[pool] += n
	}
	add(1)
	return sync.OnceFunc(func() { add(-1) })
}
