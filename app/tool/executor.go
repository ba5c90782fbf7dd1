package tool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// A Directory finds the servers that are not built in.
type Directory interface {
	// Find returns the server with this slug, or an error in words for the user.
	Find(slug string) (Server, error)
}

// Executor is the one way to tools.
type Executor struct {
	builtIn   map[string]Server
	directory Directory
	timeout   time.Duration
}

// NewExecutor returns an Executor that gives each call the timeout. The directory may be nil.
func NewExecutor(directory Directory, timeout time.Duration) *Executor {
	return &Executor{builtIn: map[string]Server{}, directory: directory, timeout: timeout}
}

// Register adds a built-in server. It must come before any other use of the Executor.
func (e *Executor) Register(slug string, server Server) { e.builtIn[slug] = server }

// BuiltInNames names the tools that a built-in server has for a user's own chat. It may have none.
func (e *Executor) BuiltInNames(slug string) []string {
	server, ok := e.builtIn[slug]
	if !ok {
		return nil
	}
	tools, _ := server.Tools(context.Background(), Caller{UserID: "anyone"}) // an error leaves none
	var names []string
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	return names
}

// NeedsApproval reports whether a person must approve the call. In doubt, they must.
func (e *Executor) NeedsApproval(ctx context.Context, caller Caller, call Call) bool {
	server, err := e.serverOf(caller, call)
	if err != nil {
		return true
	}
	if approver, ok := server.(Approver); ok {
		return approver.NeedsApproval(caller, call)
	}
	return !e.ReadOnly(ctx, caller, call)
}

// ReadOnly reports whether the call's tool is confirmed to only read, so that it may be sent again.
func (e *Executor) ReadOnly(ctx context.Context, caller Caller, call Call) bool {
	server, err := e.serverOf(caller, call)
	if err != nil {
		return false
	}
	tool, err := toolOf(ctx, server, caller, call)
	return err == nil && tool.ReadOnly
}

// Run sends a call once, and never again. An error is ErrNotSent or ErrUnknown.
// The Result is within MaxResultText and MaxResultFiles.
func (e *Executor) Run(ctx context.Context, caller Caller, call Call) (Result, error) {
	tooSlow := fmt.Errorf("the tool did not answer within %s, which is the limit for a call", e.timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, e.timeout, tooSlow)
	defer cancel()

	server, err := e.prepare(ctx, caller, call)
	if err != nil {
		return Result{}, NotSent(err)
	}
	result, err := server.Call(ctx, caller, call)
	switch {
	case err == nil:
		return fitResult(result), nil
	case errors.Is(err, ErrNotSent):
		return Result{}, err
	case ctx.Err() != nil:
		return Result{}, outcomeError{context.Cause(ctx), ErrUnknown}
	default:
		return Result{}, outcomeError{err, ErrUnknown}
	}
}

// prepare checks a call once more, since its approval can be days old, and returns its server.
func (e *Executor) prepare(ctx context.Context, caller Caller, call Call) (Server, error) {
	server, err := e.serverOf(caller, call)
	if err != nil {
		return nil, err
	}
	if connector, ok := server.(Connector); ok {
		if err := connector.Connect(ctx, caller); err != nil {
			return nil, err
		}
	}
	tool, err := toolOf(ctx, server, caller, call)
	if err != nil {
		return nil, err
	}
	// Until it was connected, the server may have gone by the tools that it had listed last.
	if call.ReadOnly && !tool.ReadOnly {
		return nil, errors.New("the tool is no longer confirmed to only read; ask for the call again")
	}
	if err := CheckArguments(tool.InputSchema, call.Arguments); err != nil {
		return nil, err
	}
	return server, context.Cause(ctx)
}

func (e *Executor) serverOf(caller Caller, call Call) (Server, error) {
	if !grants(caller.Tools, call.Server, call.Name) {
		return nil, fmt.Errorf("this agent does not have the tool %s/%s", call.Server, call.Name)
	}
	return e.find(call.Server)
}

// toolOf finds a call's tool among those that the caller may use now.
func toolOf(ctx context.Context, server Server, caller Caller, call Call) (Tool, error) {
	tools, err := server.Tools(ctx, caller)
	if err != nil {
		return Tool{}, err
	}
	i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == call.Name })
	if i < 0 {
		return Tool{}, fmt.Errorf("%s no longer has the tool %s", call.Server, call.Name)
	}
	return tools[i], nil
}

func (e *Executor) find(slug string) (Server, error) {
	if server, ok := e.builtIn[slug]; ok {
		return server, nil
	}
	if e.directory == nil {
		return nil, fmt.Errorf("there is no tool server %s", slug)
	}
	return e.directory.Find(slug)
}
