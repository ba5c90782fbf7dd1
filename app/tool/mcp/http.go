package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chatkeep/chatkeep/app/tool"
)

// listenTimeout is how long a server may take to open its stream of notifications.
const listenTimeout = 2 * time.Second

// httpTransport gives the SDK no OAuth handler, with which it would send a call again after a 401.
// It does let the SDK resume a broken answer, because that is a GET and runs nothing.
func (s *server) httpTransport(userID string, listens bool) sdk.Transport {
	return &sdk.StreamableClientTransport{
		Endpoint: s.URL,
		HTTPClient: &http.Client{
			Transport:     &sender{server: s, userID: userID},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		DisableStandaloneSSE: !listens,
		MaxRetries:           2,
		MaxEventSize:         -1, // limitedBody has the limit
	}
}

// sender makes one session's HTTP requests.
type sender struct {
	server *server
	// userID is whose token is sent. There is none while a sign-in asks the server for its challenge.
	userID string
	// movedTo is where the server has redirected the session's opening.
	movedTo atomic.Pointer[url.URL]
}

func (t *sender) RoundTrip(request *http.Request) (*http.Response, error) {
	opensStream := request.Method == http.MethodGet && request.Header.Get("Last-Event-ID") == ""
	if opensStream || request.Header.Get("Mcp-Method") == "subscriptions/listen" {
		return t.listen(request), nil
	}
	e := exchangeOf(request.Context())
	switch {
	case request.Method != http.MethodPost:
		return t.send(request, e)
	case !e.isCall:
		return t.postAndFollow(request, e)
	case e.posted.Swap(true):
		return t.send(request, e)
	default:
		return t.postCall(request, e)
	}
}

// postCall sends a tool call. It follows no redirect, and leaves net/http no way to repeat it.
func (t *sender) postCall(request *http.Request, e *exchange) (*http.Response, error) {
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { e.sent.Store(true) }}
	request = request.WithContext(httptrace.WithClientTrace(request.Context(), trace))
	// net/http retries on a connection that turns out to be closed, if it can get the body again.
	request.GetBody = nil
	return t.post(request, e)
}

// postAndFollow sends a message that is safe to repeat. It follows one redirect within the
// server, as from /mcp to /mcp/, and the session's later requests go straight there.
func (t *sender) postAndFollow(request *http.Request, e *exchange) (*http.Response, error) {
	response, err := t.post(request, e)
	if err != nil {
		return nil, err
	}
	status := response.StatusCode
	keepsBody := status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
	target, err := response.Location()
	if !keepsBody || err != nil || !sameOrigin(target, request.URL) {
		return response, nil //nolint:nilerr // an answer without a location is passed on as it is
	}
	_ = response.Body.Close() // nothing was written to it
	t.movedTo.Store(target)
	again := request.Clone(request.Context())
	again.Body, err = request.GetBody()
	if err != nil {
		return nil, err
	}
	return t.post(again, e)
}

// post notes in the exchange how the server answered.
func (t *sender) post(request *http.Request, e *exchange) (*http.Response, error) {
	e.status.Store(0)
	response, err := t.send(request, e)
	if err != nil {
		return nil, err
	}
	e.status.Store(int32(response.StatusCode))
	e.challenges.Store(new(response.Header.Values("WWW-Authenticate")))
	if t.signsIn() {
		t.server.noteRefusal(t.userID, response.Request, e)
	}
	return response, nil
}

// listen opens the stream of notifications. It is optional, but the SDK would wait for it without
// end and fail the session with it, so any trouble becomes the answer of a server that has none.
func (t *sender) listen(request *http.Request) *http.Response {
	ctx, cancel := context.WithCancel(request.Context())
	giveUp := time.AfterFunc(listenTimeout, cancel)
	response, err := t.send(request.WithContext(ctx), &exchange{abort: func(error) {}})
	giveUp.Stop()
	if err == nil && response.StatusCode == http.StatusOK {
		return response
	}
	cancel() // which also closes the answer
	if request.Method == http.MethodGet {
		return &http.Response{StatusCode: http.StatusMethodNotAllowed, Body: http.NoBody}
	}
	// Newer versions of MCP listen with a POST, of which the SDK tolerates only an empty stream.
	header := http.Header{"Content-Type": {"text/event-stream"}}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: http.NoBody}
}

func (t *sender) signsIn() bool { return t.server.oauth && t.userID != "" }

func (t *sender) send(request *http.Request, e *exchange) (*http.Response, error) {
	request = request.Clone(request.Context())
	if moved := t.movedTo.Load(); moved != nil {
		request.URL = moved
	}
	for name, value := range t.server.Headers {
		if request.Header.Get(name) == "" { // the protocol's own headers stand
			request.Header.Set(name, value)
		}
	}
	if t.signsIn() {
		token, err := t.server.accessToken(request.Context(), t.userID)
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := t.server.registry.direct.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	response.Body = &limitedBody{response.Body, tool.MaxResultBytes, e}
	return response, nil
}

// limitedBody aborts an exchange whose answer is too large. The SDK would try to resume it.
type limitedBody struct {
	io.ReadCloser
	left     int
	exchange *exchange
}

func (b *limitedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.left -= n
	if b.left < 0 {
		b.exchange.abort(errTooLarge)
		return 0, errTooLarge
	}
	return n, err
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

func describeStatus(status int) string { return fmt.Sprint(status, " ", http.StatusText(status)) }

// explainRefusal says why a session could not be opened. It leaves out the body of a refusal,
// which may quote a secret header.
func (s *server) explainRefusal(e *exchange, err error) error {
	status := int(e.status.Load())
	answered := "the server answered " + describeStatus(status)
	switch {
	case status < http.StatusMultipleChoices:
		return err
	case s.oauth && len(missingScopes(e)) > 0:
		return errMoreScopes
	case s.oauth && status == http.StatusUnauthorized:
		return errSignIn
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return errors.New(answered + "; check its headers, or whether it wants each user to sign in")
	case status < http.StatusBadRequest:
		return errors.New(answered + "; enter the address that it redirects to")
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return errors.New(answered + "; use its URL for Streamable HTTP, which mostly ends in /mcp, not /sse")
	default:
		return errors.New(answered)
	}
}
