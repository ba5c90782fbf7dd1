package hooks

import (
	"errors"
	"net/http"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
)

// bindHistory serves the first screen, the list of chats and their transcripts.
func bindHistory(a *app.App) {
	chatRoutes(a, func(group *routeGroup) {
		handlers := historyRoutes{a}
		group.GET("/boot", handlers.boot)
		group.GET("/sessions", handlers.list)
		group.GET("/sessions/{id}/transcript", handlers.transcript)
	})
}

type historyRoutes struct{ *app.App }

func (r historyRoutes) boot(e *core.RequestEvent) error {
	actor, query := chat.ActorOf(e.Auth), paramsOf(e)
	if actor == chat.Server {
		return errSuperuserHasNoChats
	}
	var screen struct {
		*chat.Home
		User       *core.Record     `json:"user"`
		Transcript *chat.Transcript `json:"transcript"`
	}
	screen.User = e.Auth.Fresh().IgnoreEmailVisibility(true)

	// The preferences are the user's own JSON, which may be of any shape.
	settings, _ := chat.JSONField[map[string]any](e.Auth, "settings")
	preferred, _ := settings["workspace"].(string)
	wanted := []string{query.Get("workspace"), preferred}

	var err error
	if id := query.Get("session"); id != "" {
		screen.Transcript, err = r.Replies.Transcript(actor, id, chat.Window{})
		if err == nil {
			wanted = slices.Insert(wanted, 0, screen.Transcript.Session.GetString("workspace"))
		} else if !errors.Is(err, chat.ErrNotFound) {
			return err
		}
	}
	if screen.Home, err = r.Chats.Home(actor, wanted); err != nil {
		return err
	}
	return e.JSON(http.StatusOK, screen)
}

func (r historyRoutes) list(e *core.RequestEvent) error {
	query := paramsOf(e)
	filter, page, perPage := filterOf(query), query.count("page"), query.count("perPage")
	if query.err != nil {
		return query.err
	}
	result, err := r.Chats.ListSessions(e.Request.Context(), chat.ActorOf(e.Auth), filter, page, perPage)
	if err != nil {
		return err
	}
	return e.JSON(http.StatusOK, result)
}

func filterOf(query *params) chat.Filter {
	return chat.Filter{
		All:       query.oneOf("scope", "mine", "all") == "all",
		Owner:     query.Get("owner"),
		Workspace: query.Get("workspace"),
		Agent:     query.Get("agent"),
		Channel:   query.Get("channel"),
		Archived:  query.optional("archived", new(false)),
		Quick:     query.optional("quick", nil),
		Pinned:    query.optional("pinned", nil),
		Internal:  query.flag("internal"),
		Query:     query.Get("q"),
		Rating:    map[string]int{"1": 1, "-1": -1}[query.oneOf("rating", "any", "1", "-1")],
		Sentiment: query.anyOr("sentiment", "positive", "neutral", "negative", "mixed"),
		Topic:     query.Get("topic"),
		Resolved:  query.optional("resolved", nil),
		Reply:     query.anyOr("reply", "failed", "recovered"),
		From:      query.localDate("from"),
		To:        query.localDate("to"),
		Replies: chat.ReplyFilter{
			Agent: query.Get("replyAgent"),
			From:  query.localDate("replyFrom"),
			To:    query.localDate("replyTo"),
		},
	}
}

func (r historyRoutes) transcript(e *core.RequestEvent) error {
	query := paramsOf(e)
	window := chat.Window{
		Before: query.Get("before"), After: query.Get("after"), Around: query.Get("around"),
		Limit: query.count("limit"), Tools: query.flag("tools"),
	}
	if query.err != nil {
		return query.err
	}
	transcript, err := r.Replies.Transcript(chat.ActorOf(e.Auth), e.Request.PathValue("id"), window)
	if err != nil {
		return err
	}
	return e.JSON(http.StatusOK, transcript)
}
