package bots

import (
	"net/http"
	"net/url"
	"time"
)

// TransferTimeout is how long a file may take to come or go.
const TransferTimeout = 3 * time.Minute

// ErrForeignAddress refuses a request to a server that is not the messenger's own.
var ErrForeignAddress = &RefusedError{Reason: "its address is not the messenger's own"}

// NewClient returns a client that reaches only the messenger with this API, so that neither an
// address in a message nor a redirect can take a token elsewhere.
func NewClient(api string, timeout time.Duration) *http.Client {
	return &http.Client{Timeout: timeout, Transport: ownTransport{api}}
}

type ownTransport struct{ api string }

func (t ownTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if isOwn(t.api, request.URL) {
		return http.DefaultTransport.RoundTrip(request)
	}
	if request.Body != nil {
		_ = request.Body.Close()
	}
	return nil, ErrForeignAddress
}

// isOwn reports whether an address is on the server of an API, or on its host for
// files, as files.slack.com is for slack.com.
func isOwn(api string, address *url.URL) bool {
	own, err := url.Parse(api)
	return err == nil && address.Scheme == own.Scheme && (address.Host == own.Host || address.Host == "files."+own.Host)
}
