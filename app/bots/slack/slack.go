// Package slack is a bot's connection to Slack, by Socket Mode.
package slack

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"github.com/chatkeep/chatkeep/app/bots"
)

const requestTimeout = 30 * time.Second

type messenger struct {
	api *slack.Client
	// uploads and transfer allow the time that a file takes.
	uploads  *slack.Client
	transfer *http.Client
	token    string
}

// New returns a Messenger that makes no request until it is used.
func New(s bots.Settings) bots.Messenger {
	api := cmp.Or(s.URL, "https://slack.com/api") + "/"
	newAPI := func(client *http.Client) *slack.Client {
		return slack.New(s.Token,
			slack.OptionAppLevelToken(s.AppToken), slack.OptionAPIURL(api), slack.OptionHTTPClient(client))
	}
	transfer := bots.NewClient(api, bots.TransferTimeout)
	return &messenger{
		api: newAPI(bots.NewClient(api, requestTimeout)), uploads: newAPI(transfer),
		transfer: transfer, token: s.Token,
	}
}

// scopes are those that the manifest asks for.
var scopes = []string{
	"app_mentions:read", "channels:history", "chat:write", "commands", "files:read", "files:write",
	"groups:history", "im:history", "mpim:history", "users:read",
}

// missingScopes reads the header with which Slack answers every request. A proxy may have dropped it.
func missingScopes(header http.Header) []string {
	granted := strings.Fields(strings.ReplaceAll(header.Get("X-OAuth-Scopes"), ",", " "))
	if len(granted) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool { return slices.Contains(granted, scope) })
}

func lacksScope(scope string) error {
	return &bots.RefusedError{Reason: "the Slack app lacks the scope " + scope + ", which an admin has to add"}
}

// temporaryErrors are those that go away with time or a new token. Slack's others are final.
var temporaryErrors = []string{
	"internal_error", "fatal_error", "service_unavailable", "request_timeout", "ratelimited", "rate_limited",
	"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive",
}

// translateError turns a method's error into a bots.ThrottledError or a bots.RefusedError, if it is one.
func translateError(method string, err error) error {
	if err == nil {
		return nil
	}
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return &bots.ThrottledError{Wait: limited.RetryAfter}
	}
	if answer, ok := errors.AsType[slack.SlackErrorResponse](err); ok && answer.Needed != "" {
		return lacksScope(answer.Needed)
	}
	if code := codeOf(err); code != "" && !slices.Contains(temporaryErrors, code) {
		return &bots.RefusedError{Reason: method + ": " + code}
	}
	return fmt.Errorf("%s: %w", method, err)
}

// codeOf is Slack's name for an error, or "" if the error is not an answer from Slack.
func codeOf(err error) string {
	answer, _ := errors.AsType[slack.SlackErrorResponse](err)
	return answer.Err
}
