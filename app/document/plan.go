package document

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// SavePlan stores what a reply has been given, so that it is given the same if it resumes. It goes with its task.
func (l *Library) SavePlan(ctx context.Context, owner, task string, plan any) error {
	encoded, err := json.Marshal(plan)
	if err != nil {
		return fmt.Errorf("encode what was retrieved: %w", err)
	}
	err = l.writer(ctx, "attachments of "+owner)(func(tx dbx.Builder) error {
		return records.Execute(tx, dbx.Params{"task": task, "plan": string(encoded)},
			`REPLACE INTO document_plans SELECT id, {:plan} FROM tasks WHERE id = {:task}`)
	})
	return problem.Wrap(err, "save what was retrieved")
}

// LoadPlan reads what SavePlan has stored, if anything.
func (l *Library) LoadPlan(task string, plan any) (found bool, err error) {
	encoded, err := records.Strings(l.app, `SELECT plan FROM document_plans WHERE task = ?`, task)
	if err == nil && len(encoded) > 0 {
		err = json.Unmarshal([]byte(encoded[0]), plan)
	}
	return len(encoded) > 0, problem.Wrap(err, "read what was retrieved")
}
