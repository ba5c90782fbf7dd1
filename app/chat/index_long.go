package chat

import (
	"context"
	"fmt"
	"slices"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/search"
)

// addToIndex indexes the entries that the edit has noted. Long texts follow once it has committed.
func (e *Edit) addToIndex() error {
	entries := e.unindexed
	e.unindexed = nil
	if !slices.ContainsFunc(entries, search.Entry.IsLong) {
		return search.Add(e.app.DB(), entries)
	}
	store, session := e.In(e.root), e.Session.Id
	e.app.TxInfo().OnComplete(func(error) error {
		// The message is stored, so this must not fail its sender. The next purge takes it up.
		if err := store.indexLongTexts(context.Background(), session); err != nil {
			store.app.Logger().Error("A long message cannot be searched yet", "session", session, "error", err)
		}
		return nil
	})
	// One at a time, so that entries of the same second are numbered in their order.
	for _, entry := range entries {
		var err error
		if entry.IsLong() {
			err = search.Enqueue(e.app.DB(), entry)
		} else {
			err = search.Add(e.app.DB(), []search.Entry{entry})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// indexLongTexts indexes what waits of a chat's long messages, or with "" of all chats'.
func (s *Store) indexLongTexts(ctx context.Context, session string) error {
	texts, err := search.Queued(s.app.DB(), session)
	if err != nil {
		return fmt.Errorf("list long messages: %w", err)
	}
	for _, text := range texts {
		if err := problem.IgnoreNotFound(s.indexLongText(ctx, text)); err != nil {
			return fmt.Errorf("index message %s: %w", text.Message, err)
		}
	}
	return nil
}

func (s *Store) indexLongText(ctx context.Context, text search.LongText) error {
	message, err := records.ByID[Message](s.app, text.Message)
	if err != nil {
		return err
	}
	parts := search.Parts(message.Content())
	// A queue of its own, so that the owner's short writes do not wait behind all the parts.
	return s.For("index of "+text.Owner).repeat(ctx, func(tx *Store) (bool, error) {
		return text.AddPart(tx.app.DB(), parts)
	})
}

// tidyLongTexts finishes what a crash has cut short, and deletes the parts of deleted messages.
func (s *Store) tidyLongTexts(ctx context.Context) error {
	err := s.repeat(ctx, func(tx *Store) (bool, error) { return search.RemoveUnusedParts(tx.app.DB()) })
	if err != nil {
		return fmt.Errorf("remove deleted messages from the search index: %w", err)
	}
	return s.indexLongTexts(ctx, "")
}
