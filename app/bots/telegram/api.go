// Package telegram is a bot's connection to Telegram, by long polling.
//
// It calls the Bot API itself. The client libraries confirm an update when they hand
// it over, before it can be stored, and the few methods used here are plain JSON.
package telegram

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/chatkeep/chatkeep/app/bots"
)

const (
	publicURL = "https://api.telegram.org"
	// pollSeconds is how long Telegram holds a poll that has nothing to bring.
	pollSeconds = 25
)

type messenger struct {
	// base is followed by a method, and fileBase by a file's path.
	base, fileBase   string
	client, transfer *http.Client
}

// New returns a Messenger that makes no request until it is used.
func New(s bots.Settings) bots.Messenger {
	api := cmp.Or(s.URL, publicURL)
	return &messenger{
		base: api + "/bot" + s.Token + "/", fileBase: api + "/file/bot" + s.Token + "/",
		client: bots.NewClient(api, (pollSeconds+15)*time.Second), transfer: bots.NewClient(api, bots.TransferTimeout),
	}
}

type object = map[string]any

// call makes a request, and decodes its result into result unless that is nil.
func (m *messenger) call(ctx context.Context, method string, params object, result any) error {
	body, err := json.Marshal(params)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.base+method, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	return do(m.client, method, request, result)
}

func do(client *http.Client, method string, request *http.Request, result any) error {
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("cannot reach Telegram: %w", err)
	}
	defer response.Body.Close()

	answer := struct {
		OK          bool
		Result      any
		Code        int `json:"error_code"`
		Description string
		Parameters  struct {
			RetryAfter int `json:"retry_after"`
		}
	}{Result: result}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || !answer.OK && answer.Code == 0 {
		return fmt.Errorf("%s gave %s, which is not an answer from Telegram's Bot API", method, response.Status)
	}
	switch answer.Code {
	case 0:
		return nil
	case http.StatusBadRequest, http.StatusForbidden:
		return &bots.RefusedError{Reason: answer.Description}
	case http.StatusTooManyRequests:
		return &bots.ThrottledError{Wait: time.Duration(answer.Parameters.RetryAfter) * time.Second}
	case http.StatusUnauthorized, http.StatusNotFound:
		return fmt.Errorf("the token was not accepted by Telegram (%s)", answer.Description)
	default:
		return fmt.Errorf("%s gave %d: %s", method, answer.Code, answer.Description)
	}
}
