package harness

import (
	"net"
	"strings"
	"sync"
	"testing"
	"time"
)

// Relay passes TCP connections on to another loopback address, until it is cut.
type Relay struct {
	Address string

	mu     sync.Mutex
	cut    bool
	conns  []net.Conn
	passed strings.Builder
}

// NewRelay starts a relay to target.
func NewRelay(t testing.TB, target string) *Relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	r := &Relay{Address: listener.Addr().String()}
	t.Cleanup(func() {
		_ = listener.Close()
		r.Mend(true)
	})
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", target)
			if err != nil {
				_ = near.Close()
				continue
			}
			r.mu.Lock()
			r.conns = append(r.conns, near, far)
			r.mu.Unlock()
			go r.pass(near, far)
			go r.pass(far, near)
		}
	}()
	return r
}

// Cut lets nothing through, and tells neither end.
func (r *Relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cut = true
}

// Mend ends a cut. What was held up arrives late or, with reset, is lost with its connection.
func (r *Relay) Mend(reset bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if reset {
		for _, conn := range r.conns {
			_ = conn.Close()
		}
		r.conns = nil
	}
	r.cut = false
}

// Passed is all that has gone through, in either direction.
func (r *Relay) Passed() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.passed.String()
}

func (r *Relay) pass(from, to net.Conn) {
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		for !r.admit(buffer[:n]) {
			time.Sleep(10 * time.Millisecond)
		}
		if _, writeErr := to.Write(buffer[:n]); err != nil || writeErr != nil {
			return
		}
	}
}

func (r *Relay) admit(data []byte) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.cut {
		r.passed.Write(data)
	}
	return !r.cut
}
