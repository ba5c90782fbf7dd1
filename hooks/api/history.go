package api

import (
	"errors"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/review"
	"github.com/chatkeep/chatkeep/app/usage"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// firstScreen is all that the web app needs to show its first page.
type firstScreen struct {
	*review.Home
	User       *core.Record     `json:"user"`
	Transcript *chat.Transcript `json:"transcript"`
	Budgets    []usage.Status   `json:"budgets"`

	AdminsReadChats bool `json:"adminsReadChats"`
	// RetentionSeconds is zero where chats are kept for ever.
	RetentionSeconds float64 `json:"retentionSeconds"`
}

func (h *handlers) boot(e *core.RequestEvent) error {
	if e.HasSuperuserAuth() {
		return errSuperuserHasNoChats
	}
	query := httpx.ParamsOf(e)
	openFolders := strings.SplitN(query.Get("openFolders"), ",", review.MaxOpenFolders+1)
	if len(openFolders) > review.MaxOpenFolders {
		return problem.Invalid("openFolders", "at most %d folders can be open", review.MaxOpenFolders)
	}
	user, err := accountOf(e)
	if err != nil {
		return err
	}
	screen := firstScreen{User: user.Fresh().IgnoreEmailVisibility(true)}
	screen.AdminsReadChats, screen.RetentionSeconds = h.app.Config.AdminsReadChats, h.app.Config.Retention.Seconds()
	var workspaces []string // in order of preference

	if id := query.Get("session"); id != "" {
		if err := h.app.RecordChatReads(e.Auth, audit.ReadChat, id); err != nil {
			return err
		}
		transcript, err := h.app.Replies.Transcript(actorOf(e), id, chat.Window{})
		if err == nil {
			screen.Transcript = transcript
			workspaces = append(workspaces, transcript.Session.Workspace())
		} else if !errors.Is(err, problem.ErrNotFound) {
			return err
		}
	}
	workspaces = append(workspaces, query.Get("workspace"), access.AsUser(user).PreferredWorkspace())
	home, err := h.app.Review.Home(actorOf(e), workspaces, openFolders)
	screen.Home, screen.Budgets = home, h.app.Ledger.Statuses(usage.PayerOf(actorOf(e)))
	return answer(e, screen, err)
}

func (h *handlers) listSessions(e *core.RequestEvent) error {
	query := httpx.ParamsOf(e)
	filter := filterOf(query)
	page, perPage := query.Count("page"), query.Count("perPage")
	if err := query.Err(); err != nil {
		return err
	}
	sessions, err := h.app.Review.ListSessions(e.Request.Context(), actorOf(e), filter, page, perPage)
	if err != nil {
		return err
	}
	return answer(e, sessions, h.recordListing(e, filter))
}

func (h *handlers) search(e *core.RequestEvent) error {
	query := httpx.ParamsOf(e)
	filter := filterWithArchived(query)
	page, perPage := query.Count("page"), query.Count("perPage")
	if err := query.Err(); err != nil {
		return err
	}
	hits, err := h.app.Review.Search(e.Request.Context(), actorOf(e), filter, page, perPage)
	if err != nil {
		return err
	}
	return answer(e, hits, h.recordListing(e, filter))
}

// overview serves the figures behind the admins' charts.
func (h *handlers) overview(e *core.RequestEvent) error {
	query := httpx.ParamsOf(e)
	filter := filterWithArchived(query)
	zone := query.Zone()
	if err := query.Err(); err != nil {
		return err
	}
	figures, err := h.app.Review.Overview(e.Request.Context(), actorOf(e), filter, zone)
	if err == nil && len(figures.Topics) > 0 { // the only words that it has from chats
		filter.All = true
		err = h.recordListing(e, filter)
	}
	return answer(e, figures, err)
}

func (h *handlers) transcript(e *core.RequestEvent) error {
	query := httpx.ParamsOf(e)
	window := chat.Window{
		Before: query.Get("before"),
		After:  query.Get("after"),
		Around: query.Get("around"),
		Limit:  query.Count("limit"),
		Tools:  query.Flag("tools"),
	}
	if err := query.Err(); err != nil {
		return err
	}
	transcript, err := h.app.Replies.Transcript(actorOf(e), idOf(e), window)
	return answer(e, transcript, err)
}
