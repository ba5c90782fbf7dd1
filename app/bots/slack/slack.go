// Package slack is a bot's connection to Slack, by Socket Mode.
package slack

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"github.com/chatkeep/chatkeep/app/bots"
)

const requestTimeout = 30 * time.Second

type messenger struct{ api *slack.Client }

// New returns a Messenger that makes no request until it is used.
func New(s bots.Settings) bots.Messenger {
	return &messenger{slack.New(s.Token,
		slack.OptionAppLevelToken(s.AppToken),
		slack.OptionAPIURL(cmp.Or(s.URL, "https://slack.com/api")+"/"),
		slack.OptionHTTPClient(&http.Client{Timeout: requestTimeout}),
	)}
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
