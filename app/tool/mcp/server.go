package mcp

import (
	"context"
	"fmt"
	"sync"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/tool"
)

// server is one MCP server, reached in one way. It is a tool.Server, Approver and Connector.
//
// Everyone who calls it gets a connection of their own, so that no session's state reaches another
// person. Until then they see the tools of the common connection, which also keeps the record current.
type server struct {
	registry  *Registry
	id, slug  string
	storedURL string
	endpoint

	mu          sync.Mutex // also guards the connections' fields
	stored      storedState
	connections map[holder]*connection
	closed      bool
}

// storedState is what a server needs of its record, apart from the endpoint.
type storedState struct {
	name, approval, failure string
	confirmed               map[string]string
	tools                   []Definition
}

func newServer(registry *Registry, record *Record, at endpoint) *server {
	s := &server{registry: registry, id: record.Id, slug: record.Slug(), storedURL: record.URL(), endpoint: at}
	s.connections = map[holder]*connection{}
	s.update(record)
	if !s.oauth {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.connectionOf(common).refresh()
	}
	return s
}

func (s *server) update(r *Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stored = storedState{r.Name(), r.Approval(), r.Failure(), r.Confirmed(), r.Tools()}
}

func (s *server) state() storedState {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stored
}

func (s *server) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	for _, c := range s.connections {
		c.close()
	}
}

// Tools implements tool.Server.
func (s *server) Tools(ctx context.Context, caller tool.Caller) ([]tool.Tool, error) {
	c, err := s.listingConnection(caller)
	if err != nil {
		return nil, err
	}
	listed, err := c.toolsSoon(ctx)
	if err != nil {
		return nil, forUsers(err)
	}
	confirmed := s.state().confirmed
	tools := make([]tool.Tool, len(listed))
	for i, t := range listed {
		readOnly := confirmed[t.Name] == t.Fingerprint
		tools[i] = tool.Tool{Name: t.Name, Description: t.Description, InputSchema: t.InputSchema, ReadOnly: readOnly}
	}
	return tools, nil
}

// NeedsApproval implements tool.Approver. If the server is down, it goes by the tools that were listed last.
func (s *server) NeedsApproval(caller tool.Caller, call tool.Call) bool {
	if approval := s.state().approval; approval != approveWrites {
		return approval != approveNever
	}
	c, err := s.listingConnection(caller)
	if err != nil {
		return true
	}
	tools, _ := c.toolsSoon(s.registry.ctx)
	current, listed := find(tools, call.Name)
	return !listed || s.state().confirmed[call.Name] != current.Fingerprint
}

// Connect implements tool.Connector. Its listing finds an expired session or token before a call does.
func (s *server) Connect(ctx context.Context, caller tool.Caller) error {
	c, err := s.ownConnection(caller)
	if err != nil {
		return err
	}
	return forUsers(c.ready(ctx))
}

// Call implements tool.Server.
func (s *server) Call(ctx context.Context, caller tool.Caller, call tool.Call) (tool.Result, error) {
	c, err := s.ownConnection(caller)
	if err != nil {
		return tool.Result{}, tool.NotSent(err)
	}
	return c.call(ctx, caller, call)
}

// check lists the tools afresh, and has everyone's connection do so at its next use.
func (s *server) check(ctx context.Context, userID string) {
	who := common
	if s.oauth {
		if userID == "" {
			return
		}
		who = holder{user: userID}
	}
	s.mu.Lock()
	c := s.connectionOf(who)
	if c.listing == nil {
		s.markAllStale()
	}
	s.mu.Unlock()
	_ = c.ready(ctx) // the record has the error
}

// markAllStale needs s.mu.
func (s *server) markAllStale() {
	for _, c := range s.connections {
		c.stale = true
	}
}

// report passes on what a connection has listed. A person's own list may be private, so the
// record takes only the common connection's or, where everyone signs in, an admin's.
func (s *server) report(who holder, tools []Definition, failure error) error {
	stored := s.state()
	if stored.failure == forAdmins(failure) && (failure != nil || sameTools(stored.tools, tools)) {
		return nil
	}
	if s.oauth {
		user, err := records.ByID[access.User](s.registry.app, who.user)
		if err != nil || !user.Actor().IsAdmin() || needsSignIn(failure) {
			return problem.IgnoreNotFound(err)
		}
	} else if who != common {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.connectionOf(common).refresh()
		return nil
	}
	if err := s.registry.storeListing(s, tools, failure); err != nil {
		return fmt.Errorf("store the tools of %s: %w", s.slug, err)
	}
	return nil
}
