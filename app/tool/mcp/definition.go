package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chatkeep/chatkeep/app/problem"
)

// The most that one server may list.
const (
	maxListedTools = 1000
	maxListedBytes = 4 << 20
)

var errListTooLong = fmt.Errorf("the server lists more than %d tools, or more than %d MB of definitions",
	maxListedTools, maxListedBytes>>20)

// Definition is a tool as its server describes it.
type Definition struct {
	Name        string          `json:"name"`
	Title       string          `json:"title,omitempty"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
	// Annotations are the server's own marks. They are a proposal to the admin, and decide nothing.
	Annotations *sdk.ToolAnnotations `json:"annotations,omitempty"`
	// Fingerprint changes with any of the above, and with the schema of the tool's output.
	Fingerprint string `json:"fingerprint"`
}

// listTools reads every page of a session's tools.
func listTools(ctx context.Context, session *sdk.ClientSession) ([]Definition, error) {
	var tools []Definition
	size := 0
	for listed, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		definition, bytes := define(listed)
		size += bytes
		if size > maxListedBytes || len(tools) == maxListedTools {
			return nil, errListTooLong
		}
		if _, repeated := find(tools, definition.Name); !repeated && definition.Name != "" {
			tools = append(tools, definition)
		}
	}
	return tools, nil
}

// define also returns the definition's size. What it encodes has just been decoded, so that cannot fail.
func define(t *sdk.Tool) (Definition, int) {
	schema := json.RawMessage(`{"type":"object"}`)
	if _, ok := t.InputSchema.(map[string]any); ok {
		schema, _ = json.Marshal(t.InputSchema)
	}
	definition := Definition{t.Name, t.Title, t.Description, schema, t.Annotations, ""}
	whole, _ := json.Marshal([]any{definition, t.OutputSchema})
	sum := sha256.Sum256(whole)
	definition.Fingerprint = fmt.Sprintf("%x", sum[:16])
	return definition, len(whole)
}

func find(tools []Definition, name string) (Definition, bool) {
	i := slices.IndexFunc(tools, func(t Definition) bool { return t.Name == name })
	if i < 0 {
		return Definition{}, false
	}
	return tools[i], true
}

func sameTools(a, b []Definition) bool {
	return slices.EqualFunc(a, b, func(x, y Definition) bool { return x.Fingerprint == y.Fingerprint })
}

// confirmAsSeen binds the tools in an admin's readOnly to their definitions. seen has the
// fingerprints that were on the admin's screen, if the request names them.
func confirmAsSeen(r *Record, seen map[string]string) error {
	names, err := r.ReadOnly()
	if err != nil {
		return problem.Invalid("readOnly", "readOnly must be a list of tools' names")
	}
	tools := r.Tools()
	for _, name := range names {
		current, listed := find(tools, name)
		if listed && seen[name] != "" && seen[name] != current.Fingerprint {
			return problem.Invalid("readOnly", "the tool %s has just changed; look at it again to confirm it", name)
		}
	}
	updateConfirmations(r, names, tools)
	return nil
}

// updateConfirmations makes names the record's read-only tools, without those whose definition
// has changed since they were confirmed.
func updateConfirmations(r *Record, names []string, tools []Definition) {
	before, confirmed := r.Confirmed(), map[string]string{}
	var kept []string
	for _, name := range names {
		fingerprint := before[name]
		if current, listed := find(tools, name); listed {
			if fingerprint != "" && fingerprint != current.Fingerprint {
				continue
			}
			fingerprint = current.Fingerprint
		}
		if !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
		if fingerprint != "" {
			confirmed[name] = fingerprint
		}
	}
	r.SetReadOnly(kept)
	if !maps.Equal(before, confirmed) {
		r.SetConfirmed(confirmed)
	}
}
