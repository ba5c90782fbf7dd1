package chat

import "github.com/pocketbase/dbx"

// HandOverGuideChats gives the guide's chats to the agent that replaces it, since the
// guide only stood in for that one. A chat that has had another agent is left out:
// where its history goes is for its user to choose.
func (s *Store) HandOverGuideChats() error {
	_, err := s.app.NonconcurrentDB().NewQuery(`
		UPDATE sessions SET agent = successor.id
		FROM (SELECT id FROM agents WHERE provider != '' ORDER BY rowid LIMIT 1) successor
		WHERE agent = {:guide} AND NOT reported
			AND NOT EXISTS (SELECT 1 FROM tasks WHERE session = sessions.id AND tasks.agent != {:guide})`).
		Bind(dbx.Params{"guide": GuideID}).Execute()
	return err
}
