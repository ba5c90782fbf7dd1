// Package mcp connects to MCP servers, over Streamable HTTP or as local programs, and makes them
// servers for package tool. It never sends a call twice, and keeps the SDK and net/http from doing so.
package mcp

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"sync"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/tool"
)

// Registry has the MCP servers that admins and the config file have set up. It is a tool.Directory.
type Registry struct {
	app core.App
	// direct reaches the addresses that admins have named, and guarded those that a server names.
	direct, guarded http.RoundTripper
	tokens          *tokenStore
	signIns         signIns

	ctx     context.Context // ends at Stop
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex // also keeps reloads in order
	started bool
	file    map[string]entry   // by slug
	servers map[string]*server // by slug
}

// NewRegistry returns a Registry that connects to nothing before Start. guarded is the outbound guard.
func NewRegistry(app core.App, guarded http.RoundTripper) *Registry {
	direct := http.DefaultTransport.(*http.Transport).Clone()
	direct.MaxIdleConnsPerHost = 16
	ctx, cancel := context.WithCancel(context.Background())
	tokens := &tokenStore{app: app}
	return &Registry{app: app, direct: direct, guarded: guarded, tokens: tokens, ctx: ctx, cancel: cancel}
}

// Start reads the config file, if there is a path, and connects to all servers in the background.
func (r *Registry) Start(configPath string) error {
	file, err := readFile(configPath)
	if err == nil {
		err = r.storeFile(file)
	}
	if err != nil {
		return fmt.Errorf("CHATKEEP_MCP_CONFIG: %w", err)
	}
	r.mu.Lock()
	r.started, r.file = true, file
	r.mu.Unlock()
	return r.reload()
}

// Stop ends all sessions and programs, and returns once nothing here uses the database any more.
func (r *Registry) Stop() {
	r.mu.Lock()
	for _, s := range r.servers {
		s.close()
	}
	r.started, r.servers = false, nil
	r.mu.Unlock()
	r.cancel()
	r.running.Wait()
	r.tokens.close()
}

// Follow takes up a committed change to a record. If the server is now reached in another way,
// it waits briefly for its tools, so that the answer to the admin's request has them.
func (r *Registry) Follow(changed *Record) error {
	before, _ := r.byID(changed.Id) // nil for a new one
	if err := r.reload(); err != nil {
		return err
	}
	if after, _ := r.byID(changed.Id); after == nil || after == before {
		return nil
	}
	ctx, cancel := context.WithTimeout(r.ctx, waitForFirstList)
	defer cancel()
	listed, err := r.Check(ctx, changed.Id, "")
	if err != nil {
		return problem.IgnoreNotFound(err)
	}
	changed.copyListing(listed)
	return nil
}

// reload reads the records. A server that is still reached in the same way keeps its sessions.
func (r *Registry) reload() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.started {
		return nil
	}
	stored, err := records.All[Record](r.app, nil)
	if err != nil {
		return err
	}
	servers := map[string]*server{}
	for _, record := range stored {
		s, at := r.servers[record.Slug()], r.endpointOf(record)
		if s != nil && s.id == record.Id && reflect.DeepEqual(s.endpoint, at) {
			s.update(record)
		} else {
			s = newServer(r, record, at)
		}
		servers[record.Slug()] = s
	}
	for slug, s := range r.servers {
		if servers[slug] != s {
			s.close()
		}
	}
	r.servers = servers
	return nil
}

// endpoint is how a server is reached.
type endpoint struct {
	entry
	oauth                  bool
	clientID, clientSecret string
}

func (r *Registry) endpointOf(record *Record) endpoint {
	headers, _ := record.Headers() // Prepare has checked them
	at := entry{URL: record.URL(), Headers: headers}
	if record.FromFile() {
		var listed bool
		at, listed = r.file[record.Slug()]
		if !listed {
			at.fault = "it is no longer in the file CHATKEEP_MCP_CONFIG, or is disabled there"
		}
	}
	return endpoint{at, record.Auth() == authOAuth, record.ClientID(), record.ClientSecret()}
}

// Find implements tool.Directory.
func (r *Registry) Find(slug string) (tool.Server, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s, ok := r.servers[slug]
	if !ok {
		return nil, fmt.Errorf("there is no tool server %s", slug)
	}
	return s, nil
}

func (r *Registry) all() []*server {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.servers))
}

func (r *Registry) byID(id string) (*server, error) {
	servers := r.all()
	i := slices.IndexFunc(servers, func(s *server) bool { return s.id == id })
	if i < 0 {
		return nil, problem.ErrNotFound
	}
	return servers[i], nil
}

// Check has a server list its tools now, and returns its record when it has, or when ctx ends.
// A server with OAuth is asked as this user.
func (r *Registry) Check(ctx context.Context, id, userID string) (*Record, error) {
	s, err := r.byID(id)
	if err != nil {
		return nil, err
	}
	s.check(ctx, userID)
	return records.ByID[Record](r.app, id)
}

// CheckDelete refuses to delete a server that would return at the next start.
func (r *Registry) CheckDelete(record *Record) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, listed := r.file[record.Slug()]; listed {
		return problem.Invalid("slug", "this server is set in the file CHATKEEP_MCP_CONFIG; remove it there first")
	}
	return nil
}

// storeListing keeps a server's record current. The tools of a server that is down stay, for the admin to see.
func (r *Registry) storeListing(s *server, tools []Definition, failure error) error {
	return r.app.RunInTransaction(func(tx core.App) error {
		record, err := records.ByID[Record](tx, s.id)
		if err != nil || record.URL() != s.storedURL {
			return problem.IgnoreNotFound(err)
		}
		if failure == nil {
			record.SetTools(tools)
			names, _ := record.ReadOnly() // confirmAsSeen has checked them
			updateConfirmations(record, names, tools)
		}
		record.SetFailure(forAdmins(failure))
		if !record.listingChanged() {
			return nil
		}
		return tx.Save(record)
	})
}
