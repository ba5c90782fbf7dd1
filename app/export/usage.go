package export

import (
	"bytes"
	"encoding/csv"
	"fmt"

	"github.com/chatkeep/chatkeep/app/usage"
)

// UsageCSV is a report on usage for a spreadsheet. by names its first column.
func UsageCSV(by string, totals []usage.Total) []byte {
	file := bytes.NewBufferString("\ufeff") // as in a chat's CSV
	table := csv.NewWriter(file)
	table.UseCRLF = true
	table.Write([]string{
		by, "name", "calls", "estimatedCalls", "inputTokens", "cachedInputTokens", "outputTokens", "cost",
	})
	for _, t := range totals {
		row := []string{t.ID, guardFormulas(t.Name)}
		for _, n := range []any{t.Calls, t.EstimatedCalls, t.InputTokens, t.CachedInputTokens, t.OutputTokens, t.Cost} {
			row = append(row, fmt.Sprint(n))
		}
		table.Write(row)
	}
	table.Flush()
	return file.Bytes()
}
