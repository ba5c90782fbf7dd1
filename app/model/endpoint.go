package model

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpguts"
)

// maxAnswerSize bounds an answer that is read whole, such as a list of models.
const maxAnswerSize = 32 << 20

// httpClient is shared by all models, and sized for a thousand streams to one host.
var httpClient = &http.Client{
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSHandshakeTimeout: 15 * time.Second,
		ForceAttemptHTTP2:   true,
		// A dead HTTP/2 connection would otherwise swallow every retry too.
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		MaxIdleConnsPerHost: 1024,
		IdleConnTimeout:     30 * time.Second,
		WriteBufferSize:     1 << 10, // kept for as long as the reply streams
		// Compression makes proxies hold tokens back, and costs a window a stream.
		DisableCompression: true,
	},
	// A redirect could carry the key to another host.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// An endpoint is a provider made ready to call.
type endpoint struct {
	provider Provider
	base     *url.URL // its path has no trailing slash
	dialect
}

func newEndpoint(p Provider) *endpoint {
	base, err := url.Parse(strings.TrimSpace(p.URL))
	if err != nil {
		base = &url.URL{} // which validate refuses
	}
	// People paste the address of the call as often as that of the API.
	for _, suffix := range []string{"/", "/chat/completions", "/messages", "/responses", "/api/chat"} {
		base.Path = strings.TrimSuffix(base.Path, suffix)
	}
	p.Preset = cmp.Or(p.Preset, presetAt(base))
	if p.Preset == "azure" && base.Path == "" { // the portal shows the address without a path
		base.Path = "/openai/v1"
	}
	return &endpoint{provider: p, base: base, dialect: dialectOf(p.Preset)}
}

// send posts body to a path on the provider's host, or gets the path if body is nil.
// The providers' SDKs would do no more here, and double the size of the program.
func (e *endpoint) send(ctx context.Context, path string, body object) (*http.Response, error) {
	target := *e.base
	target.Path, target.RawQuery, _ = strings.Cut(path, "?")
	target.RawQuery = strings.Trim(target.RawQuery+"&"+e.base.RawQuery, "&")

	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header = headersFor(e.provider)
	if body != nil {
		content, err := encodeBody(body, e.provider.OpenImage)
		if err != nil {
			return nil, err
		}
		req.Method, req.ContentLength, req.GetBody = http.MethodPost, content.size(), content.reader
		req.Body, err = content.reader()
		if err != nil {
			return nil, err
		}
	}
	return httpClient.Do(req)
}

func (e *endpoint) validate() error {
	if e.base.Host == "" || (e.base.Scheme != "http" && e.base.Scheme != "https") {
		return e.fail(Refused, "The provider's URL must look like http://localhost:11434/v1.")
	}
	for name, values := range headersFor(e.provider) {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(values[0]) {
			return e.fail(Refused, "The provider's key or one of its headers has a character that HTTP does not allow.")
		}
	}
	return nil
}

// open makes a request and returns the body of a successful answer.
func (e *endpoint) open(ctx context.Context, path string, body object) (io.ReadCloser, error) {
	if err := e.validate(); err != nil {
		return nil, err
	}
	var connected atomic.Bool
	res, err := e.send(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}), path, body)
	if res != nil && res.StatusCode >= http.StatusMultipleChoices {
		defer res.Body.Close()
		return nil, e.httpError(res)
	}
	if err == nil {
		return res.Body, nil
	}

	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // without the URL, which may hold credentials
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted, errors.Is(err, http.ErrSchemeMismatch):
		return nil, e.fail(Refused, fmt.Sprintf("No secure connection to the model at %s: %v", e.base.Host, err))
	case !connected.Load():
		return nil, e.fail(Unreachable, fmt.Sprintf("The model at %s is unreachable: %v", e.base.Host, err))
	default:
		return nil, e.fail(Broken, fmt.Sprintf("The connection to the model broke: %v", err))
	}
}

// orContextError replaces a failure with the error of the caller's context, if that has ended.
func orContextError(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// serverRoot is the path above the API, where local servers have their own routes.
func (e *endpoint) serverRoot() string {
	if e.provider.API == ollamaAPI && strings.HasSuffix(e.base.Path, "/api") {
		return strings.TrimSuffix(e.base.Path, "/api")
	}
	return strings.TrimSuffix(e.base.Path, "/v1")
}

// fetch makes a request and returns the whole body of a successful answer.
func (e *endpoint) fetch(ctx context.Context, path string, request object) ([]byte, error) {
	body, err := e.open(ctx, path, request)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	answer, err := io.ReadAll(io.LimitReader(body, maxAnswerSize))
	if err != nil {
		return nil, e.fail(Broken, fmt.Sprintf("The provider's answer broke off: %v", err))
	}
	return answer, nil
}
