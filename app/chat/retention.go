package chat

import (
	"fmt"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// retentionNotice is how long a chat's deadline is on show before retention can delete it, if the
// chat was there before the setting or came in old. It leaves time to export, or to mend a mistyped setting.
const retentionNotice = 7 * 24 * time.Hour

// StartRetention stores the setting as the server starts, and reports whether it has changed.
// Switching it on or shortening it gives notice from now.
func (s *Store) StartRetention(now time.Time) (changed bool, err error) {
	var before time.Duration
	err = s.app.DB().NewQuery(`SELECT retention, retentionSince FROM chat_policy`).Row(&before, s.retentionSince)
	if err != nil || before == s.opts.Retention {
		return false, problem.Wrap(err, "read the last retention")
	}
	if before == 0 || s.opts.Retention < before {
		*s.retentionSince = records.Date(now)
	}
	setting := dbx.Params{"retention": int64(s.opts.Retention), "retentionSince": *s.retentionSince}
	if _, err := s.app.DB().Update("chat_policy", setting, nil).Execute(); err != nil {
		return false, fmt.Errorf("store the retention: %w", err)
	}
	return true, nil
}

// RetentionEnd returns when a chat will have been idle for longer than any is kept, or the zero time.
func (s *Store) RetentionEnd(session *Session) types.DateTime {
	if s.opts.Retention == 0 {
		return types.DateTime{}
	}
	return session.idleSince().Add(s.opts.Retention)
}

// RetentionDeadline is RetentionEnd, or the end of the chat's notice if that is later.
func (s *Store) RetentionDeadline(session *Session) types.DateTime {
	end := s.RetentionEnd(session)
	notice := session.ArrivedAt().Add(min(retentionNotice, s.opts.Retention))
	if session.ArrivedAt().Before(*s.retentionSince) {
		notice = s.retentionSince.Add(retentionNotice)
	}
	if !end.IsZero() && notice.After(end) {
		return notice
	}
	return end
}

// PastRetention lists the ids of the chats whose RetentionEnd, or with notice whose
// RetentionDeadline, was over at now. The longest idle come first.
func (s *Store) PastRetention(now time.Time, withNotice bool) (ids []string, err error) {
	if s.opts.Retention == 0 {
		return nil, nil
	}
	query := s.app.DB().Select("id").From(Sessions).OrderBy("lastActivity").Where(dbx.NewExp(
		`lastActivity < {:idle} AND editedAt < {:idle}`, dbx.Params{"idle": records.Date(now.Add(-s.opts.Retention))}))
	if withNotice {
		query.AndWhere(dbx.NewExp(`iif(arrivedAt < {:since}, {:isNoticeOver}, arrivedAt < {:arrived})`, dbx.Params{
			"since":        *s.retentionSince,
			"isNoticeOver": s.retentionSince.Add(retentionNotice).Time().Before(now),
			"arrived":      records.Date(now.Add(-min(retentionNotice, s.opts.Retention))),
		}))
	}
	err = query.Column(&ids)
	return ids, problem.Wrap(err, "list the chats that are past their retention")
}
