package webhook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/outbound"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	attemptTimeout = 15 * time.Second
	// maxAnswerBytes is how much of an answer is read, so that its connection can be used again. None is kept.
	maxAnswerBytes = 16 << 10
)

// outcome is what came of one attempt.
type outcome struct {
	// status is the answer's, or zero if there was none.
	status int
	// failure is empty if the receiver took the delivery.
	failure    string
	retryAfter string
}

// attempt sends a delivery once and saves the outcome. A shutdown leaves it due, as a crash does.
func (s *Sender) attempt(ctx context.Context, webhook *Webhook, sent *Delivery) {
	result := s.post(ctx, webhook, sent)
	if result.status == 0 && ctx.Err() != nil {
		return
	}
	// The delivery keeps its place until the outcome is saved, or a full disk would have it sent without end.
	for first := true; ; first = false {
		saved, err := s.update(sent.Id, func(stored *Delivery) { result.applyTo(stored, sent) })
		if err == nil && saved.Status() == Failed {
			s.app.Logger().Warn("A webhook's delivery has failed, and is not tried again",
				"webhook", webhook.Id, "delivery", sent.Id, "error", result.failure)
		}
		if problem.IgnoreNotFound(err) == nil {
			return
		}
		if first {
			s.app.Logger().Error("A delivery's outcome cannot be saved yet", "delivery", sent.Id, "error", err)
		}
		select {
		case <-time.After(databaseRetry):
		case <-ctx.Done():
			return
		}
	}
}

func (o outcome) applyTo(stored, sent *Delivery) {
	stored.SetAttempts(stored.Attempts() + 1)
	stored.SetResponseStatus(o.status)
	stored.SetFailure(o.failure)

	// An admin may have mended the webhook, or asked for the delivery again, while this attempt was failing.
	if o.failure != "" && !stored.NextAttemptAt().Equal(sent.NextAttemptAt()) {
		return
	}
	stored.SetNextAttemptAt(types.DateTime{})
	if o.failure == "" {
		stored.SetStatus(Delivered)
	} else if delay, ok := o.retryDelay(stored.Attempts()); ok {
		stored.SetNextAttemptAt(records.Date(time.Now().Add(delay)))
	} else {
		stored.SetStatus(Failed)
	}
}

func (s *Sender) post(ctx context.Context, webhook *Webhook, delivery *Delivery) outcome {
	key, err := keyOf(webhook.Secret())
	if err != nil {
		return outcome{failure: explain(err)}
	}
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	body := delivery.Payload()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, webhook.URL(), strings.NewReader(body))
	if err != nil {
		return outcome{failure: explain(err)}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Chatkeep")
	sign(request.Header, key, delivery.Id, body, time.Now())

	response, err := s.client.Do(request)
	if err != nil {
		return outcome{failure: explain(err)}
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswerBytes) // the status alone decides
	return outcome{response.StatusCode, explainStatus(response.StatusCode), response.Header.Get("Retry-After")}
}

func explainStatus(status int) string {
	answered := strings.TrimSpace(fmt.Sprintf("The receiver answered %d %s", status, http.StatusText(status)))
	switch status / 100 {
	case 2:
		return ""
	case 3:
		return answered + ". Redirects are not followed: give the webhook the final address."
	default:
		return answered + "."
	}
}

// explain leaves out the URL, which may hold a token.
func explain(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return "The receiver did not answer in time."
	}
	if errors.Is(err, outbound.ErrNotPublic) {
		err = outbound.ErrNotPublic
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return fmt.Sprintf("The receiver was not reached: %.300s.", err)
}
