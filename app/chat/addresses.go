package chat

import (
	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Mentions are the places on a branch where web addresses came up.
type Mentions struct {
	// Prompts are the texts of the user's messages that may hold one.
	Prompts []string
	// Returned are the addresses of the sources that one tool has returned.
	Returned []string
}

// MentionedAddresses looks at the branch that ends in a node.
func (s *Store) MentionedAddresses(session, node string, tool ToolName) (found Mentions, err error) {
	branch, err := s.ancestors(session, node, -1)
	if err != nil {
		return found, err
	}
	params := dbx.Params{"replies": records.JSONList(branch), "server": tool.Server, "name": tool.Name}
	err = s.app.DB().NewQuery(`
		SELECT content FROM messages WHERE id IN (SELECT value FROM json_each({:replies})) AND role = 'user'
			AND (instr(content, '://') OR instr(lower(content), 'www.'))`).Bind(params).Column(&found.Prompts)
	if err != nil {
		return found, problem.Wrap(err, "look for addresses in the user's messages")
	}
	err = s.app.DB().NewQuery(withContinued + `
		SELECT DISTINCT source.value ->> 'url'
		FROM runs CROSS JOIN tool_calls USING (task), json_each(details, '$.sources') AS source
		WHERE server = {:server} AND name = {:name} AND source.value ->> 'url' != ''`).
		Bind(params).Column(&found.Returned)
	return found, problem.Wrap(err, "list the addresses that a tool has returned")
}
