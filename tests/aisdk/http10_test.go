package aisdk_test

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func postOverHTTP10(t *testing.T, server *harness.Server, user *harness.Client, request fields) *bufio.Reader {
	conn, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	body, _ := json.Marshal(request)
	const head = "POST %s HTTP/1.0\r\nAuthorization: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
	fmt.Fprintf(conn, head+"%s", api, user.Token, len(body), body)
	return bufio.NewReader(conn)
}

func TestAWholeReplyEndsCleanlyOverHTTP10(t *testing.T) {
	_, server, ann := start(t)
	answer, err := io.ReadAll(postOverHTTP10(t, server, ann, say("c1", "u1", "Hi")))
	if err != nil {
		t.Fatal(err)
	}
	res, err := http.ReadResponse(bufio.NewReader(strings.NewReader(string(answer))), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	if body, err := io.ReadAll(res.Body); err != nil || !strings.HasSuffix(string(body), "data: [DONE]\n\n") {
		t.Errorf("the body is %q, %v", body, err)
	}
}

func TestACrashIsAnErrorOverHTTP10(t *testing.T) {
	model, server, ann := start(t)
	model.On("Count", harness.Reply{Text: "one two", Gate: harness.NewGate(1)})
	answer := postOverHTTP10(t, server, ann, say("c1", "u1", "Count"))
	for line := ""; !strings.Contains(line, "text-delta"); {
		var err error
		if line, err = answer.ReadString('\n'); err != nil {
			t.Fatal(err)
		}
	}
	server.Kill()
	if rest, err := io.ReadAll(answer); err == nil {
		t.Errorf("the connection ended cleanly after %q", rest)
	}
}

func TestHistoryHoldsEveryFileInOrder(t *testing.T) {
	_, _, ann := start(t)
	var want []string
	for i := range 10 { // more messages than are loaded at a time
		photo := "GIF89a" + strings.Repeat("\xff", i*20_000)
		urls := []string{
			"data:image/gif;base64," + base64.StdEncoding.EncodeToString([]byte(photo)),
			"data:text/plain;base64," + base64.StdEncoding.EncodeToString([]byte(fmt.Sprint("é", i))),
		}
		want = append(want, urls...)
		ann.Post(api, say("c1", fmt.Sprint("u", i), `"Look"`,
			fields{"type": "file", "filename": `a "dot".gif`, "url": urls[0]}, fields{"type": "file", "url": urls[1]})).OK()
	}
	history := ann.Get(api + "/c1/messages").OK()
	if !json.Valid([]byte(history.Body)) || history.Num("#") != 20 || history.Str("18.parts.2.text") != `"Look"` {
		t.Fatalf("history %.600s", history.Body)
	}
	if !slices.Equal(history.Strs("#.parts.#.url|@flatten"), want) {
		t.Error("the files came back changed")
	}
}
