package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	defaultDays = 30
	maxDays     = 366
)

// Overview describes a period. A chat counts by its last activity and its present
// agent, and a reply by its own date and the agent that wrote it.
type Overview struct {
	From types.DateTime `json:"from"`
	To   types.DateTime `json:"to"`
	// Days holds only the days and channels that have chats.
	Days      []Day     `json:"days"`
	Ratings   []Ratings `json:"ratings"`
	Sentiment []Count   `json:"sentiment"`
	Resolved  []Count   `json:"resolved"`
	Topics    []Count   `json:"topics"`
	Tokens    []Tokens  `json:"tokens"`
	Recovered int       `json:"recovered"`
	Failed    int       `json:"failed"`
}

// Ratings counts the thumbs on an agent's replies.
type Ratings struct {
	Agent string `json:"agent"`
	Up    int    `json:"up"`
	Down  int    `json:"down"`
}

// Overview sums up everyone's chats that match the filter. The period defaults to the
// 30 days up to the coming midnight. The zone may be nil.
func (s *Service) Overview(
	ctx context.Context, actor access.Actor, f Filter, zone *time.Location,
) (*Overview, error) {
	if err := actor.CheckReadChatsOf(s.app, f.Owner); err != nil {
		return nil, err
	}
	db := s.app.ConcurrentDB()
	if f.Query != "" {
		return nil, problem.Invalid("q", "the overview takes no search")
	}
	if f.Replies != (ReplyFilter{}) {
		const advice = "use agent, from and to in place of replyAgent, replyFrom and replyTo"
		return nil, problem.Invalid("replyAgent", advice)
	}
	if err := completePeriod(&f, cmp.Or(zone, time.UTC)); err != nil {
		return nil, err
	}
	f.All = true
	chats, err := newReader(ctx, db, actor, f)
	if err != nil {
		return nil, err
	}
	replies := ReplyFilter{Agent: f.Agent, From: f.From, To: f.To}
	f.Agent, f.From, f.To = "", types.DateTime{}, types.DateTime{}
	chatsOfReplies, err := newReader(ctx, db, actor, f)
	if err != nil {
		return nil, err
	}

	o := &Overview{From: replies.From, To: replies.To}
	o.Days, err = chats.days(o.From.Time(), zone)
	var tokensErr error
	o.Tokens, tokensErr = chatsOfReplies.tokens(f, replies)
	err = errors.Join(err, tokensErr, chats.countInsights(o), chatsOfReplies.sumReplies(o, replies))
	if err != nil {
		return nil, fmt.Errorf("sum up the period: %w", err)
	}
	return o, nil
}

func completePeriod(f *Filter, zone *time.Location) error {
	if f.To.IsZero() {
		f.To = records.Date(StartOfDay(dateOf(time.Now(), zone).Add(day), zone))
	}
	if f.From.IsZero() {
		f.From = records.Date(f.To.Time().In(zone).AddDate(0, 0, -defaultDays))
	}
	latest := f.From.Time().In(zone).AddDate(0, 0, maxDays)
	if !f.From.Before(f.To) || f.To.Time().After(latest) {
		return problem.Invalid("from", "from must lie before to, by at most %d days", maxDays)
	}
	return nil
}

// reader runs queries in which the table chats holds those that pass a filter.
type reader struct {
	ctx   context.Context
	db    dbx.Builder
	chats *dbx.Query
}

func newReader(ctx context.Context, db dbx.Builder, actor access.Actor, f Filter) (reader, error) {
	where, err := f.Condition(actor)
	if err != nil {
		return reader{}, err
	}
	return reader{ctx, db, db.Select("id", "channel", "lastActivity").From(chat.Sessions).Where(where).Build()}, nil
}

func (r reader) query(statement string, params dbx.Params) *dbx.Query {
	query := r.db.NewQuery("WITH chats AS (" + r.chats.SQL() + ") " + statement)
	return query.Bind(r.chats.Params()).Bind(params).WithContext(r.ctx)
}

func (r reader) sumReplies(o *Overview, replies ReplyFilter) error {
	over := func(rows, statement string) *dbx.Query {
		inChats := "(" + rows + ") CROSS JOIN chats ON chats.id = session"
		return r.query(fmt.Sprintf(statement, inChats), replies.Params())
	}
	return errors.Join(
		over(replies.Rated(), `
			SELECT agent, sum(rating = 1) AS up, sum(rating = -1) AS down
			FROM %s GROUP BY agent ORDER BY count(*) DESC, agent`).All(&o.Ratings),
		over(replies.InState("recovered"), `SELECT count(*) FROM %s`).Row(&o.Recovered),
		over(replies.InState("failed"), `SELECT count(*) FROM %s`).Row(&o.Failed),
	)
}
