package review

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/usage"
)

// Tokens sums what the calls to an agent's model used. Agent is empty for those that have been deleted.
type Tokens struct {
	Agent  string `json:"agent"`
	Input  int64  `json:"input"`
	Output int64  `json:"output"`
}

// tokens reads the ledger. Deleted chats count too, unless the filter asks for more of a chat than its owner.
func (r reader) tokens(chats Filter, replies ReplyFilter) ([]Tokens, error) {
	var totals []usage.Total
	var err error
	from, to := replies.From.Time(), replies.To.Time()
	if chats == (Filter{All: true, Owner: chats.Owner, Internal: chats.Internal}) {
		totals, err = usage.Report(r.ctx, r.db, usage.Query{From: from, To: to, By: usage.ByAgent, User: chats.Owner})
	} else {
		err = r.query(`
			SELECT agent AS id, ifnull((SELECT name FROM agents WHERE id = agent), '') AS name,
				sum(inputTokens) AS inputTokens, sum(outputTokens) AS outputTokens
			FROM usage_calls CROSS JOIN chats ON chats.id = session
			WHERE at >= {:from} AND at < {:to} AND NOT open GROUP BY agent`,
			dbx.Params{"from": from.Unix(), "to": to.Unix()}).All(&totals)
	}

	sums := map[string]Tokens{}
	for _, total := range totals {
		agent := total.ID
		if total.Name == "" {
			agent = ""
		}
		wanted := replies.Agent == "" || agentOrNone(replies.Agent) == agent
		if wanted && total.Tokens() > 0 && total.ID != usage.Embeddings {
			sums[agent] = Tokens{agent, sums[agent].Input + total.InputTokens, sums[agent].Output + total.OutputTokens}
		}
	}
	list := slices.AppendSeq([]Tokens{}, maps.Values(sums))
	slices.SortFunc(list, func(a, b Tokens) int {
		return cmp.Or(cmp.Compare(b.Input+b.Output, a.Input+a.Output), cmp.Compare(a.Agent, b.Agent))
	})
	return list, err
}
