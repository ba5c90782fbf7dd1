package chat

import (
	"context"
	"fmt"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// DetachAgent readies the chats of an agent that is about to be deleted. Those that it
// reported are deleted. The others are left without an agent, for their users to choose one.
func (s *Store) DetachAgent(id string) error {
	if id == agent.GuideID {
		if err := s.handOverGuideChats(); err != nil {
			return err
		}
	}
	err := s.For(bulkWriter).repeat(context.Background(), func(tx *Store) (bool, error) {
		return tx.deleteBatch(Sessions, dbx.HashExp{"agent": id, "reported": true})
	})
	if err != nil {
		return fmt.Errorf("delete the chats that the agent reported: %w", err)
	}
	return s.changeSessions(dbx.HashExp{"agent": id}, func(_ *Store, session *Session) error {
		session.SetAgent("")
		return nil
	})
}

// handOverGuideChats gives the guide's chats to the agent that replaces it, since the guide only
// stood in for that one. A chat that has had another agent is left out: where its history goes is
// for its user to choose. With no such agent it refuses, because the guide would come straight back.
func (s *Store) handOverGuideChats() error {
	successor, err := records.First[agent.Agent](s.app, dbx.NewExp("provider != ''"), "rowid")
	if err != nil {
		return problem.NotFoundAsInvalid(err, "id", "the guide stays until another agent can reply")
	}
	_, err = s.app.NonconcurrentDB().NewQuery(`
		UPDATE sessions SET agent = {:successor}
		WHERE agent = {:guide} AND NOT reported
			AND NOT EXISTS (SELECT 1 FROM tasks WHERE session = sessions.id AND tasks.agent != {:guide})`).
		Bind(dbx.Params{"guide": agent.GuideID, "successor": successor.Id}).Execute()
	return problem.Wrap(err, "hand over the guide's chats")
}
