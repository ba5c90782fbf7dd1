package document

import (
	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// This file says who may search which library. The collection's rules say the same of records and files.

// Scope names the libraries that a search may read. An attached file is a library of its own.
type Scope []string

func workspaceLibrary(id string) string { return "workspace/" + id }
func agentLibrary(id string) string     { return "agent/" + id }

// ScopeOf returns the libraries of a workspace and an agent, either of which may be empty, or
// problem.ErrNotFound if the actor may not use one. With neither, it returns all that they may use.
func (l *Library) ScopeOf(actor access.Actor, workspace, agentID string) (scope Scope, err error) {
	if workspace == "" && agentID == "" {
		return l.scopeOfAll(actor)
	}
	if workspace != "" {
		if _, err := workspaceOwner(l.app, actor, workspace); err != nil {
			return nil, err
		}
		scope = append(scope, workspaceLibrary(workspace))
	}
	if agentID != "" {
		if err := l.checkAgent(actor, agentID); err != nil {
			return nil, err
		}
		scope = append(scope, agentLibrary(agentID))
	}
	return scope, nil
}

func (l *Library) checkAgent(actor access.Actor, id string) error {
	found, err := records.ByID[agent.Agent](l.app, id)
	if err != nil {
		return err
	}
	if found.IsOwn() && found.Owner() == actor.ID && actor.CanUse(id) { // also while it cannot reply
		return nil
	}
	allowed, err := agent.MayUse(l.app, actor, found)
	canReply := found.Provider() != "" || found.Id == agent.GuideID
	if err == nil && (!allowed || (!canReply && !actor.IsAdmin())) {
		return problem.ErrNotFound
	}
	return err
}

func (l *Library) scopeOfAll(actor access.Actor) (scope Scope, err error) {
	var workspaces []string
	err = l.app.DB().Select("id").From("workspaces").Where(dbx.HashExp{"owner": actor.ID}).Column(&workspaces)
	if err != nil {
		return nil, problem.Wrap(err, "list the workspaces")
	}
	for _, id := range workspaces {
		scope = append(scope, workspaceLibrary(id))
	}
	agents, err := agent.UsableBy(l.app, actor)
	for _, usable := range agents {
		scope = append(scope, agentLibrary(usable.Id))
	}
	return scope, err
}

// ChatScope returns the libraries that a reply draws on. A person's own never reach a group.
// baseID is empty unless the agent is a user's own.
func ChatScope(workspace, agentID, baseID string, isGroup bool) Scope {
	scope := Scope{agentLibrary(agentID)}
	if baseID != "" {
		scope = append(scope, agentLibrary(baseID))
	}
	if workspace != "" && !isGroup {
		scope = append(scope, workspaceLibrary(workspace))
	}
	return scope
}

// inScope is the condition on a column named library, given Scope.params.
const inScope = `library IN (SELECT value FROM json_each({:scope}))`

func (s Scope) params() dbx.Params { return dbx.Params{"scope": records.JSONList(s)} }

// Counts are the documents of some libraries, by status.
type Counts struct {
	Queued  int `json:"queued"`
	Reading int `json:"reading"`
	Ready   int `json:"ready"`
	Failed  int `json:"failed"`
}

// Count counts a scope's documents. One that has been replaced counts by its new file.
func (l *Library) Count(scope Scope) (counts Counts, err error) {
	err = l.app.DB().NewQuery(`
		SELECT count(*) FILTER (WHERE status = 'queued') AS queued,
			count(*) FILTER (WHERE status = 'reading') AS reading,
			count(*) FILTER (WHERE status = 'ready') AS ready,
			count(*) FILTER (WHERE status = 'failed') AS failed
		FROM documents
		WHERE workspace IN (SELECT substr(value, 11) FROM json_each({:scope}) WHERE value GLOB 'workspace/*')
			OR agent IN (SELECT substr(value, 7) FROM json_each({:scope}) WHERE value GLOB 'agent/*')`).
		Bind(scope.params()).One(&counts)
	return counts, problem.Wrap(err, "count the documents")
}

// Survey reports whether a scope has anything to search, and how many of its files are still to be read.
func (l *Library) Survey(scope Scope) (searchable bool, unread int, err error) {
	err = records.SQL(l.app).QueryRow(`SELECT
		total(EXISTS (SELECT 1 FROM document_texts WHERE library = value AND state = 'ready')) > 0,
		ifnull(sum((SELECT count(*) FROM document_texts WHERE library = value AND state IN ('queued', 'reading'))), 0)
		FROM json_each(?)`, records.JSONList(scope)).Scan(&searchable, &unread)
	return searchable, unread, problem.Wrap(err, "look for documents")
}
