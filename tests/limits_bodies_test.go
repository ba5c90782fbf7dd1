package tests

import (
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

type rawBody struct{ contentType, text string }

func tinyValues(n int) string { return `{"x":[` + strings.Repeat("{},", n) + "{}]}" }

func multipartOf(name, value string, times int) rawBody {
	var text bytes.Buffer
	form := multipart.NewWriter(&text)
	for range times {
		_ = form.WriteField(name, value)
	}
	_ = form.Close()
	return rawBody{form.FormDataContentType(), text.String()}
}

// sendRaw sends a body with its length, or in chunks.
func sendRaw(t *testing.T, c *h.Client, method, path string, body rawBody, chunked bool) int {
	t.Helper()
	request, err := c.Request(t.Context(), method, path, "{}")
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", body.contentType)
	request.Body, request.ContentLength = io.NopCloser(strings.NewReader(body.text)), int64(len(body.text))
	if chunked {
		request.ContentLength = -1
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

const (
	jsonType = "application/json"
	formType = "application/x-www-form-urlencoded"
)

func bodiesOfTinyValues(n int) map[string]rawBody {
	return map[string]rawBody{
		"JSON":              {jsonType, tinyValues(n)},
		"JSON in a form":    {formType, url.Values{"@jsonPayload": {tinyValues(n)}}.Encode()},
		"JSON in multipart": multipartOf("@jsonPayload", tinyValues(n), 1),
		"many parts":        multipartOf("x", "", 1001),
	}
}

func TestGuestsBodiesAreSmall(t *testing.T) {
	server, _, _ := startChat(t)
	server.Superuser().Do("PATCH", "/api/settings", h.Fields{"batch": h.Fields{"enabled": true, "maxRequests": 5}}).OK()
	text := strings.Repeat("a", 200<<10)
	bodies := bodiesOfTinyValues(2000)
	bodies["long JSON"] = rawBody{jsonType, `{"x":"` + text + `"}`}
	bodies["a long form"] = rawBody{formType, "x=" + text}
	bodies["a long field"] = multipartOf("x", text, 1)
	bodies["XML"] = rawBody{"text/xml", strings.Repeat("<a>", 3000)}
	for _, route := range []string{
		"POST " + h.Records("messages"), "GET " + h.Records("messages"), "DELETE " + h.Records("messages") + "/x",
		"POST /api/batch", "POST /api/realtime", "POST /api/collections/users/auth-with-password",
	} {
		method, path, _ := strings.Cut(route, " ")
		for name, body := range bodies {
			if body.contentType == formType && method != "POST" { // such a body is never read
				continue
			}
			for _, chunked := range []bool{false, true} {
				status := sendRaw(t, server.Guest(), method, path, body, chunked)
				h.Equal(t, fmt.Sprintf("%s, %s, chunked: %t", route, name, chunked), status, 413)
			}
		}
	}

	inQuery := h.Records("messages") + "?" + bodies["JSON in a form"].text
	h.Equal(t, "JSON in the query", sendRaw(t, server.Guest(), "GET", inQuery, rawBody{formType, "a=b"}, false), 413)
	file := h.Form{Files: []h.File{{Field: "files", Name: "a.txt", Data: []byte(text)}}}
	wantMention(t, server.Guest().Create("messages", file).Want(413).Str("message"), "without a valid login")
}

func TestUsersBodiesHaveLimitsOfTheirOwn(t *testing.T) {
	server, model, ann := startChat(t)
	model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: "Noted"} })
	messages := h.Records("messages")
	for name, body := range bodiesOfTinyValues(30_000) {
		h.Equal(t, name, sendRaw(t, ann, "POST", messages, body, true), 413)
	}
	longField, broken := multipartOf("x", strings.Repeat("a", 16<<20), 1), multipartOf("x", "a", 1)
	broken.text = broken.text[:len(broken.text)-20]
	h.Equal(t, "a long field", sendRaw(t, ann, "POST", messages, longField, true), 413)
	h.Equal(t, "a broken form", sendRaw(t, ann, "POST", messages, broken, true), 400)
	crowded := rawBody{jsonType, tinyValues(130_000)}
	h.Equal(t, "the AI SDK", sendRaw(t, ann, "POST", "/api/ai-sdk", crowded, true), 413)

	root := server.Superuser()
	agent := root.Create("agents", h.Fields{"name": "Outside"}).OK().Str("id")
	key := root.Post("/api/chat/agents/"+agent+"/key", nil).OK().Str("key")
	outside := server.Guest().With("Authorization", "Bearer "+key)
	crowded.contentType = formType // which curl sends unless it is told otherwise
	h.Equal(t, "activity", sendRaw(t, outside, "POST", "/api/chat/activity", crowded, true), 413)

	// What looks like JSON in a message is only text.
	code := tinyValues(60_000)
	for name, body := range map[string]rawBody{
		"escapes":   {jsonType, `{"content":"` + strings.Repeat(`\u003c`, 2<<20) + `"}`},
		"JSON":      {jsonType, fmt.Sprintf(`{"content":%q}`, code)},
		"a form":    {formType, url.Values{"content": {code}}.Encode()},
		"multipart": multipartOf("content", code, 1),
	} {
		h.Equal(t, name, sendRaw(t, ann, "POST", messages, body, true), 200)
	}
}

func TestLargeBodiesWaitTheirTurn(t *testing.T) {
	_, _, ann := startChat(t)
	var senders sync.WaitGroup
	for range 8 { // twice what fits into her share
		senders.Go(func() {
			body := h.Fields{"name": "New", "x": strings.Repeat("a", 3<<20)}
			res, err := ann.Try("POST", h.Records("workspaces"), body)
			if err != nil || res.Status != 200 {
				t.Errorf("answered %d, error %v", res.Status, err)
			}
		})
	}
	senders.Wait()
}

func TestTooLargeAPageIsRefusedUnread(t *testing.T) {
	server, _, ann := startChat(t)
	server.Stop()
	_, err := server.DB("data.db").ExecContext(t.Context(), `
		WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 700)
		INSERT INTO workspaces (owner, name, instructions) SELECT ?, n, hex(zeroblob(50000)) FROM numbers`, ann.ID)
	if err != nil {
		t.Fatal(err)
	}
	server.Start()
	list := h.Records("workspaces") + "?sort=-name&perPage="
	wantMention(t, ann.Get(list+"1000").Want(400).Str("message"), "perPage")
	h.Equal(t, "records in a smaller page", ann.Get(list+"20").OK().Num("items.#"), 20)
}
