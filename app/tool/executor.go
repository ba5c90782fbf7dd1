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

// NeedsApproval reports whether a person must approve the call. In doubt, they must.
func (e *Executor) NeedsApproval(ctx context.Context, caller Caller, call Call) bool {
	server, tool, err := e.lookUp(ctx, caller, call)
	if err != nil {
		return true
	}
	if approver, ok := server.(Approver); ok {
		return approver.NeedsApproval(caller, call)
	}
	return !tool.ReadOnly
}

// ReadOnly reports whether the call's tool is confirmed to only read, so that it may be sent again.
func (e *Executor) ReadOnly(ctx context.Context, caller Caller, call Call) bool {
	_, tool, err := e.lookUp(ctx, caller, call)
	return err == nil && tool.ReadOnly
}

// Run sends a call once, and never again. An error is ErrNotSent or ErrUnknown.
// The Result is within MaxResultText and MaxResultFiles.
func (e *Executor) Run(ctx context.Context, caller Caller, call Call) (Result, error) {
	// An approval can be days old, so the agent may have lost the tool since.
	server, tool, err := e.lookUp(ctx, caller, call)
	if err != nil {
		return Result{}, NotSent(err)
	}
	if err := checkArguments(tool, call.Arguments); err != nil {
		return Result{}, NotSent(err)
	}
	if err := ctx.Err(); err != nil {
		return Result{}, NotSent(err)
	}

	tooSlow := fmt.Errorf("the tool did not answer within %s, which is the limit for a call", e.timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, e.timeout, tooSlow)
	defer cancel()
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

// lookUp finds a call's tool among those that the caller may use now.
func (e *Executor) lookUp(ctx context.Context, caller Caller, call Call) (Server, Tool, error) {
	if !grants(caller.Tools, call.Server, call.Name) {
		return nil, Tool{}, fmt.Errorf("this agent does not have the tool %s/%s", call.Server, call.Name)
	}
	server, tools, err := e.toolsOf(ctx, caller, call.Server)
	if err != nil {
		return nil, Tool{}, err
	}
	i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == call.Name })
	if i < 0 {
		return nil, Tool{}, fmt.Errorf("%s no longer has the tool %s", call.Server, call.Name)
	}
	return server, tools[i], nil
}

func (e *Executor) toolsOf(ctx context.Context, caller Caller, slug string) (Server, []Tool, error) {
	server, err := e.find(slug)
	if err != nil {
		return nil, nil, err
	}
	tools, err := server.Tools(ctx, caller)
	return server, tools, err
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
