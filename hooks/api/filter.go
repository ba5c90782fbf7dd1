package api

import (
	"github.com/chatkeep/chatkeep/app/review"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// filterOf reads the parameters that select chats. Archived chats are left out unless they are asked for.
func filterOf(query *httpx.Params) review.Filter {
	return review.Filter{
		All:       query.OneOf("scope", "mine", "all") == "all",
		Owner:     query.Get("owner"),
		Workspace: query.Get("workspace"),
		Folder:    query.Get("folder"),
		Agent:     query.Get("agent"),
		Channel:   query.Get("channel"),
		Archived:  query.OptionalFlag("archived", new(false)),
		Quick:     query.OptionalFlag("quick", nil),
		Pinned:    query.OptionalFlag("pinned", nil),
		Unlisted:  query.OptionalFlag("unlisted", nil),
		Internal:  query.Flag("internal"),
		Query:     query.Get("q"),
		Rating:    map[string]int{"1": 1, "-1": -1}[query.OneOf("rating", "any", "1", "-1")],
		Sentiment: query.AnyOr("sentiment", "positive", "neutral", "negative", "mixed"),
		Topic:     query.Get("topic"),
		Resolved:  query.OptionalFlag("resolved", nil),
		Reply:     query.AnyOr("reply", "failed", "recovered"),
		From:      query.LocalDate("from"),
		To:        query.LocalDate("to"),

		Key:          query.Get("key"),
		ExternalUser: query.Get("externalUser"),
		Metadata:     query.Object("metadata"),
		Replies: review.ReplyFilter{
			Agent: query.Get("replyAgent"),
			From:  query.LocalDate("replyFrom"),
			To:    query.LocalDate("replyTo"),
		},
	}
}

// filterWithArchived is like filterOf, but includes archived chats unless the query says otherwise.
func filterWithArchived(query *httpx.Params) review.Filter {
	filter := filterOf(query)
	filter.Archived = query.OptionalFlag("archived", nil)
	return filter
}
