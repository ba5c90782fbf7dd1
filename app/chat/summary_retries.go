package chat

import "github.com/chatkeep/chatkeep/app/problem"

// ClearSummaryRetries ends the wait of all chats whose summary has failed.
func (s *Store) ClearSummaryRetries() error {
	_, err := s.app.DB().NewQuery(`UPDATE sessions SET summaryRetryAt = '' WHERE summaryRetryAt != ''`).Execute()
	return problem.Wrap(err, "clear the dates of summaries' next tries")
}
