package mcp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/tool"
)

// CheckAgent refuses a new entry in an agent's tools that names no server, or no tool of its server.
// The entries that the agent had stay, so that a server's change does not keep it from being edited.
func CheckAgent(tx core.App, executor *tool.Executor, a *agent.Agent) error {
	entries, _ := a.Tools() // agent.Prepare refuses what is not a list
	former, _ := a.Stored().Tools()
	for _, entry := range entries {
		if slices.Contains(former, entry) {
			continue
		}
		slug, name, namesTool := strings.Cut(entry, "/")
		known, err := toolNames(tx, executor, slug)
		switch {
		case errors.Is(err, problem.ErrNotFound):
			return problem.Invalid("tools", "there is no tool server with the slug %q", slug)
		case err != nil:
			return err
		case namesTool && (name == "" || len(known) > 0 && !slices.Contains(known, name)):
			return problem.Invalid("tools", "%s has no tool named %q", slug, name)
		}
	}
	return nil
}

// toolNames is empty for a server whose tools are not known now, or differ from user to user.
func toolNames(tx core.App, executor *tool.Executor, slug string) ([]string, error) {
	if isBuiltIn(slug) {
		return executor.BuiltInNames(slug), nil
	}
	record, err := records.First[Record](tx, dbx.HashExp{"slug": slug})
	if err != nil || record.Auth() == authOAuth {
		return nil, err
	}
	var names []string
	for _, definition := range record.Tools() {
		names = append(names, definition.Name)
	}
	return names, nil
}

// ForgetServer takes a deleted server from its agents, so that a later one with its slug does not
// inherit them. It also deletes the users' tokens.
func ForgetServer(tx core.App, record *core.Record) error {
	slug := AsRecord(record).Slug()
	agents, err := agentsWith(tx, slug)
	if err != nil {
		return err
	}
	for _, a := range agents {
		entries, _ := a.Tools() // agentsWith has read them
		a.SetTools(slices.DeleteFunc(entries, belongsTo(slug)))
		if err := tx.Save(a); err != nil {
			return fmt.Errorf("take the tools of %s from an agent: %w", slug, err)
		}
	}
	return deleteGrants(tx, dbx.HashExp{"server": record.Id})
}

// agentsWith lists the shared agents that have any of a server's tools. An own agent has none but its base's.
func agentsWith(app core.App, slug string) ([]*agent.Agent, error) {
	agents, err := records.All[agent.Agent](app, dbx.HashExp{"owner": ""})
	return slices.DeleteFunc(agents, func(a *agent.Agent) bool {
		entries, err := a.Tools()
		return err != nil || !slices.ContainsFunc(entries, belongsTo(slug))
	}), err
}

func belongsTo(slug string) func(entry string) bool {
	return func(entry string) bool { return entry == slug || strings.HasPrefix(entry, slug+"/") }
}
