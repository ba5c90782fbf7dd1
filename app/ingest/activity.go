package ingest

import (
	"bytes"
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
)

const (
	maxSignals = 1000
	// These are the limits of a session's fields.
	maxSessionKey = 1000
	maxChannel    = 100
)

// Signal tells of a message that an agent has just stored.
type Signal struct {
	SessionKey string   `json:"sessionKey"`
	EventID    string   `json:"eventId"`
	Role       string   `json:"role"`
	TS         *float64 `json:"ts"`
	Text       *string  `json:"text"`
	Preview    *string  `json:"preview"`
	Transient  bool     `json:"transient"`
}

// ParseSignals reads one signal or a list of them.
func ParseSignals(body []byte) (signals []Signal, err error) {
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		err = json.Unmarshal(body, &signals, allowLoneSurrogates)
	} else {
		signals = make([]Signal, 1)
		err = json.Unmarshal(body, &signals[0], allowLoneSurrogates)
	}
	if err != nil {
		return nil, problem.Invalid("body", "the body cannot be read: %s", explain(err))
	}
	if len(signals) > maxSignals {
		return nil, problem.Invalid("body", "a request can hold at most %d signals", maxSignals)
	}
	return signals, nil
}

func (s Signal) parse(slug string) (name, event, error) {
	n, ok := nameOf(slug, s.SessionKey)
	if !ok || len(n.key) > maxSessionKey || len(n.channel) > maxChannel {
		return n, event{}, errors.New("sessionKey must be {channel}:{user}, in at most 1,000 bytes")
	}
	if s.Role != chat.RoleUser && s.Role != chat.RoleAssistant {
		return n, event{}, errors.New("role must be user or assistant")
	}
	if s.Text == nil && s.Preview == nil {
		return n, event{}, errors.New("text or preview is missing")
	}
	// The cut that made the preview may have halved an emoji.
	text := cmp.Or(textOf(s.Text), strings.TrimSuffix(textOf(s.Preview), string(utf8.RuneError)))
	e, err := newEvent(s.EventID, s.Role, text, s.TS, s.Transient)
	return n, e, err
}

// Report stores an agent's signals as previews, and returns how many were news.
// One that is not valid stops them all.
func (s *Service) Report(reporter *agent.Agent, signals []Signal) (added int, err error) {
	names, events := make([]name, len(signals)), make([]event, len(signals))
	for i, signal := range signals {
		names[i], events[i], err = signal.parse(reporter.Slug())
		if err != nil {
			return 0, problem.Invalid("body", "signal %d: %s", i+1, err)
		}
	}
	for i, e := range events {
		isNew, err := s.report(names[i], e)
		if err != nil {
			return 0, fmt.Errorf("store signal %d: %w", i+1, err)
		}
		if isNew {
			added++
		}
	}
	return added, nil
}

func (s *Service) report(n name, e event) (isNew bool, err error) {
	if e.noise {
		return false, nil
	}
	defer s.threads.lock(n)()
	err = s.db.transact("signals of "+n.agent, func(tx database) error {
		isNew, err = preview(tx, n, e)
		return err
	})
	return isNew, err
}

func preview(tx database, n name, e event) (isNew bool, err error) {
	tombstones, err := findTombstones(tx, n, []event{e})
	if err != nil || len(tombstones) > 0 {
		return false, err
	}
	t, err := findThread(tx, n)
	if err != nil {
		return false, err
	}
	found, err := findStored(tx, []event{e}, slices.Concat(t.archives, []string{t.live})...)
	if err != nil {
		return false, err
	}
	if message, known := found[e.id]; known {
		return false, extendPreview(tx, message, e)
	}

	session, err := compactedInto(tx, t.archives, e)
	session = cmp.Or(session, t.own)
	if err == nil && session == "" {
		session, err = startChat(tx, n)
	}
	if err != nil {
		return false, err
	}
	return true, tx.chats.Edit(session, func(edit *chat.Edit) error {
		after, err := placeByTime(edit, e)
		if err == nil {
			_, err = insert(edit, e, after, true)
		}
		return err
	})
}

// extendPreview lets a repeated signal that has more of the text replace a preview.
func extendPreview(tx database, known stored, e event) error {
	if !known.Provisional {
		return nil
	}
	message, err := tx.chats.Message(access.Server, known.ID)
	if err != nil || len(e.text) <= len(message.Content()) {
		return err
	}
	message.SetContent(e.text)
	return tx.chats.Edit(known.Session, func(edit *chat.Edit) error { return edit.Amend(message) })
}
