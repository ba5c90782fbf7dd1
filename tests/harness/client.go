package harness

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"testing"

	"github.com/tidwall/gjson"
)

var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

// CloseIdleConnections drops the connections that clients keep for their next requests.
func CloseIdleConnections() { httpClient.CloseIdleConnections() }

// Fields is a JSON object to send.
type Fields = map[string]any

// Form is a multipart body.
type Form struct {
	Fields map[string]string
	Files  []File
}

// File is an upload in a Form.
type File struct {
	Field, Name string
	Data        []byte
}

// JSON is a value to look into by gjson paths, such as "items.0.id" or "items.#".
type JSON struct{ gjson.Result }

// At returns the value at path.
func (j JSON) At(path string) JSON { return JSON{j.Get(path)} }

// Str returns the value at path as a string, which is empty if there is none.
func (j JSON) Str(path string) string { return j.Get(path).String() }

// Num returns the whole number at path.
func (j JSON) Num(path string) int { return int(j.Get(path).Int()) }

// Strs returns the list at path, such as "items.#.id".
func (j JSON) Strs(path string) []string {
	var list []string
	for _, item := range j.Get(path).Array() {
		list = append(list, item.String())
	}
	return list
}

// Response is an answer that has been read in full.
type Response struct {
	JSON
	Status int
	Header http.Header
	Body   string

	t       testing.TB
	request string
}

// Want ends the test unless the answer has this status.
func (r Response) Want(status int) Response {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s answered %d, want %d: %s", r.request, r.Status, status, r.Body)
	}
	return r
}

// OK ends the test unless the answer is a success.
func (r Response) OK() Response {
	r.t.Helper()
	if r.Status == http.StatusNoContent {
		return r
	}
	return r.Want(http.StatusOK)
}

// Client calls the API as one user. Its methods leave the status to the caller,
// unless they say otherwise.
type Client struct {
	ID, Email, Token string
	// KeyID is that of the API key that the client uses or is a visitor of.
	KeyID string

	t      testing.TB
	url    string
	header http.Header
	via    *http.Client // nil for the shared one
}

// In returns the same client for use in a subtest.
func (c *Client) In(t testing.TB) *Client {
	in := *c
	in.t = t
	return &in
}

// With returns the same client with a header on every request.
func (c *Client) With(name, value string) *Client {
	with := *c
	with.header = http.Header{}
	maps.Copy(with.header, c.header)
	with.header.Set(name, value)
	return &with
}

// Via returns the same user, calling a proxy at url with client.
func (c *Client) Via(url string, client *http.Client) *Client {
	via := *c
	via.url, via.via = url, client
	return &via
}

// Get requests a path such as "/api/chat/boot".
func (c *Client) Get(path string) Response {
	c.t.Helper()
	return c.Do(http.MethodGet, path, nil)
}

// Post sends a body as Do does.
func (c *Client) Post(path string, body any) Response {
	c.t.Helper()
	return c.Do(http.MethodPost, path, body)
}

// Do makes a request. Its body is nil, a Form, raw JSON in a string, or a value to send as JSON.
func (c *Client) Do(method, path string, body any) Response {
	c.t.Helper()
	res, err := c.Try(method, path, body)
	if err != nil {
		c.t.Fatal(err)
	}
	return res
}

// Try is Do for other goroutines, and for a server that may be down.
func (c *Client) Try(method, path string, body any) (Response, error) {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	req, err := c.Request(ctx, method, path, body)
	if err != nil {
		return Response{}, err
	}
	res, err := cmp.Or(c.via, httpClient).Do(req)
	if err != nil {
		return Response{}, err
	}
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	text := string(answer)
	return Response{JSON{gjson.Parse(text)}, res.StatusCode, res.Header, text, c.t, method + " " + path}, err
}

// Request builds a request with the client's token, for a caller that wants to send it itself.
func (c *Client) Request(ctx context.Context, method, path string, body any) (*http.Request, error) {
	var content bytes.Buffer
	var err error
	contentType := "application/json"
	switch body := body.(type) {
	case nil:
	case string:
		content.WriteString(body)
	case Form:
		contentType, err = body.write(&content)
	default:
		err = json.NewEncoder(&content).Encode(body)
	}
	if err != nil {
		return nil, fmt.Errorf("encode the body: %w", err)
	}
	req, err := http.NewRequestWithContext(ctx, method, c.url+path, &content)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", contentType)
	if c.Token != "" {
		req.Header.Set("Authorization", c.Token)
	}
	maps.Copy(req.Header, c.header)
	return req, nil
}

func (f Form) write(w io.Writer) (contentType string, err error) {
	form := multipart.NewWriter(w)
	for name, value := range f.Fields {
		if err := form.WriteField(name, value); err != nil {
			return "", err
		}
	}
	for _, file := range f.Files {
		part, err := form.CreateFormFile(file.Field, file.Name)
		if err != nil {
			return "", err
		}
		if _, err := part.Write(file.Data); err != nil {
			return "", err
		}
	}
	return form.FormDataContentType(), form.Close()
}
