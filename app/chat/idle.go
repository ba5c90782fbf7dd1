package chat

import (
	"context"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"
)

// IdleQuickChats lists the quick chats whose last activity is too long before now,
// longest idle first. ExpiresAt says which of them do expire.
func (s *Store) IdleQuickChats(ctx context.Context, now time.Time) ([]*core.Record, error) {
	if s.opts.QuickChatTTL == 0 {
		return nil, nil
	}
	since := now.Add(-s.opts.QuickChatTTL).UTC().Format(types.DefaultDateLayout)
	return all(s.app.RecordQuery(Sessions).WithContext(ctx).
		AndWhere(dbx.NewExp("quick = TRUE AND lastActivity <= {:since}", dbx.Params{"since": since})).
		OrderBy("(max(lastActivity, editedAt))"))
}
