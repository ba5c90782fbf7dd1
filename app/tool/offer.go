package tool

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// MaxOffered is the most tools that a model is offered, and the most that OpenAI accepts.
const MaxOffered = 128

// Offer is what a model may call in one step.
type Offer struct {
	Tools []Offered
	// Notices are sentences for the user and the model, about tools that are missing.
	Notices []string
}

// Offered is a tool on offer.
type Offered struct {
	Tool
	Server    string // its slug
	ModelName string // the name that the model sees
}

// Offer lists the tools of the caller's agent, in the order of its list. A server that is down
// costs only its own tools, and adds a notice.
func (e *Executor) Offer(ctx context.Context, caller Caller) Offer {
	slugs := slugsOf(caller.Tools)
	parts := make([]Offer, len(slugs))
	var listing sync.WaitGroup
	for i, slug := range slugs {
		listing.Go(func() { parts[i] = e.offerOf(ctx, caller, slug) })
	}
	listing.Wait()

	var offer Offer
	for _, part := range parts {
		offer.Tools = append(offer.Tools, part.Tools...)
		offer.Notices = append(offer.Notices, part.Notices...)
	}
	if total := len(offer.Tools); total > MaxOffered {
		const notice = "This agent has %d tools, and a model is offered at most %d. Those from %s/%s on were left out."
		first := offer.Tools[MaxOffered]
		offer.Notices = append(offer.Notices, fmt.Sprintf(notice, total, MaxOffered, first.Server, first.Name))
		offer.Tools = offer.Tools[:MaxOffered]
	}
	return offer
}

func (e *Executor) offerOf(ctx context.Context, caller Caller, slug string) Offer {
	tools, err := e.toolsOf(ctx, caller, slug)
	if err != nil {
		cause := strings.TrimSuffix(err.Error(), ".")
		return Offer{Notices: []string{fmt.Sprintf("The tools of %s are not available: %s.", slug, cause)}}
	}
	var offer Offer
	for _, tool := range tools {
		if grants(caller.Tools, slug, tool.Name) {
			offer.Tools = append(offer.Tools, Offered{tool, slug, ModelName(slug, tool.Name)})
		}
	}
	// A built-in server withholds tools on purpose, as from a group chat.
	if _, builtIn := e.builtIn[slug]; !builtIn {
		offer.Notices = missingTools(caller.Tools, slug, tools)
	}
	return offer
}

func (e *Executor) toolsOf(ctx context.Context, caller Caller, slug string) ([]Tool, error) {
	server, err := e.find(slug)
	if err != nil {
		return nil, err
	}
	return server.Tools(ctx, caller)
}

// missingTools has a notice for each tool that an agent's list names and its server lacks.
func missingTools(list []string, slug string, tools []Tool) []string {
	var notices []string
	for _, entry := range list {
		name, named := strings.CutPrefix(entry, slug+"/")
		if named && !slices.ContainsFunc(tools, func(t Tool) bool { return t.Name == name }) {
			notices = append(notices, fmt.Sprintf("The tool %s is not available: its server does not list it.", entry))
		}
	}
	return notices
}

// Resolve turns what a model asked for into a Call, which has no ID yet. An error is for the
// model to read, as the call's result. The Call is filled in as far as possible even then.
func (o Offer) Resolve(modelName string, arguments []byte) (Call, error) {
	if len(bytes.TrimSpace(arguments)) == 0 { // how some models call a tool that takes none
		arguments = []byte("{}")
	}
	i := slices.IndexFunc(o.Tools, func(t Offered) bool { return t.ModelName == modelName })
	if i < 0 {
		call := Call{Name: modelName, Arguments: asJSON(arguments)}
		return call, fmt.Errorf("there is no tool named %q; use only the tools on offer", modelName)
	}
	tool := o.Tools[i]
	call := Call{Server: tool.Server, Name: tool.Name, Arguments: asJSON(arguments), ReadOnly: tool.ReadOnly}
	return call, CheckArguments(tool.InputSchema, arguments)
}

// asJSON keeps broken arguments as a JSON string, so that they can be stored and shown.
func asJSON(arguments []byte) json.RawMessage {
	if json.Valid(arguments) {
		return arguments
	}
	quoted, _ := json.Marshal(string(arguments)) // a string always can be
	return quoted
}

// grants reports whether an agent's list includes a tool.
func grants(list []string, slug, name string) bool {
	return slices.Contains(list, slug) || slices.Contains(list, slug+"/"+name)
}

// slugsOf names each server in an agent's list once.
func slugsOf(list []string) []string {
	var slugs []string
	for _, entry := range list {
		slug, _, _ := strings.Cut(entry, "/")
		if !slices.Contains(slugs, slug) {
			slugs = append(slugs, slug)
		}
	}
	return slugs
}
