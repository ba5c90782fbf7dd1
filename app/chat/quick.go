package chat

import (
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/records"
)

// ExpiresAt returns when a quick chat will have been idle for too long, or the zero
// time if the session is not the kind that expires.
func (s *Store) ExpiresAt(session *Session) types.DateTime {
	expires := s.opts.QuickChatTTL > 0 && session.Quick() &&
		session.Origin() == "user" && session.Workflow() == "" &&
		!session.Archived() && !session.Pinned()
	if !expires {
		return types.DateTime{}
	}
	return session.idleSince().Add(s.opts.QuickChatTTL)
}

// idleSince is the later of two dates, neither of which background jobs change.
func (s *Session) idleSince() types.DateTime {
	if s.EditedAt().After(s.LastActivity()) {
		return s.EditedAt()
	}
	return s.LastActivity()
}

// ShowExpiry adds expiresAt to what clients see of a session: its deadline as a quick chat or
// under retention, whichever comes first. It is not stored, because it changes with the settings.
func (s *Store) ShowExpiry(session *Session) {
	first, other := s.ExpiresAt(session), s.RetentionDeadline(session)
	if first.IsZero() || (!other.IsZero() && other.Before(first)) {
		first = other
	}
	session.WithCustomData(true).Set("expiresAt", first)
}

// IdleQuickChats lists the quick chats whose last activity is too long before now,
// longest idle first. ExpiresAt says which of them do expire.
func (s *Store) IdleQuickChats(now time.Time) ([]*Session, error) {
	if s.opts.QuickChatTTL == 0 {
		return nil, nil
	}
	since := records.Date(now.Add(-s.opts.QuickChatTTL))
	idle := dbx.NewExp("quick = TRUE AND lastActivity <= {:since}", dbx.Params{"since": since})
	return records.All[Session](s.app, idle, "(max(lastActivity, editedAt))")
}
