package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/tool"
)

// fault answers the call with this JSON-RPC id.
type fault func(w http.ResponseWriter, id string)

func hangUp(http.ResponseWriter, string) { panic(http.ErrAbortHandler) }

func status(code int) fault {
	return func(w http.ResponseWriter, _ string) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(code)
	}
}

func answerWith(rest string) fault {
	return func(w http.ResponseWriter, id string) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, id, rest)
	}
}

func streamOf(events string) fault {
	return func(w http.ResponseWriter, _ string) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, events)
	}
}

func TestNoFaultSendsACallTwice(t *testing.T) {
	t.Parallel()
	huge := strings.Repeat("x", tool.MaxResultBytes)
	cases := map[string]struct {
		fault fault
		want  error // nil for a result that is an error
		words string
	}{
		"a reused connection closes": {hangUp, tool.ErrUnknown, "ended"},
		"the stream ends":            {streamOf(": nothing\n\n"), tool.ErrUnknown, "ended"},
		"resuming fails":             {streamOf("id: 1\nretry: 1\ndata:\n\n"), tool.ErrUnknown, "ended"},
		"the answer is too large":    {streamOf("id: 1\ndata:\n\ndata: " + huge), tool.ErrUnknown, "32 MB"},
		"a gateway fails":            {status(502), tool.ErrUnknown, "502"},
		"a gateway times out":        {answerWith(`"error":{"code":-32001,"message":"timed out"}`), tool.ErrUnknown, ""},
		"see other":                  {status(303), tool.ErrUnknown, "303"},
		"redirect":                   {status(307), tool.ErrNotSent, "307"},
		"unauthorized":               {status(401), tool.ErrNotSent, "401"},
		"the session has expired":    {status(404), tool.ErrNotSent, "session"},
		"too many requests":          {status(429), tool.ErrNotSent, "429"},
		"an error":                   {answerWith(`"error":{"code":-32602,"message":"no such city"}`), nil, "no such city"},
		"input required": {
			answerWith(`"result":{"resultType":"input_required","inputRequests":{},"requestState":"s"}`), nil, "more input",
		},
	}
	w := newWorld(t, "")
	for _, stateless := range []bool{false, true} {
		for name, c := range cases {
			server, slug := newRemote(t, stateless), slugFor(fmt.Sprint(name, " ", stateless))
			record, err := records.New[Record](w.App)
			w.Must(err)
			record.SetSlug(slug)
			record.SetURL(server.URL)
			// With this header, net/http takes a POST to be safe to repeat.
			record.Set("headers", map[string]string{"Idempotency-Key": "1"})
			w.Must(w.App.Save(record))
			w.text("ann", slug, "work")

			server.setFront(func(w http.ResponseWriter, _ *http.Request, message gjson.Result) bool {
				if isCall(message) {
					c.fault(w, message.Get("id").Raw)
				}
				return isCall(message)
			})
			result, err := w.run("ann", slug, "work")
			said := fmt.Sprint(err, result.Text)
			if !errors.Is(err, c.want) || result.IsError != (c.want == nil) || !strings.Contains(said, c.words) {
				t.Errorf("%s: got %s, which should be %v", slug, said, c.want)
			}
			server.setFront(nil)
			w.text("ann", slug, "work")
			if calls := server.calls.Load(); calls != 3 {
				t.Errorf("%s: three calls came as %d", slug, calls)
			}
		}
	}
}

func TestBrokenAnswerIsResumedWithoutASecondCall(t *testing.T) {
	t.Parallel()
	server, w := newRemote(t, false), newWorld(t, "")
	w.add("lab", server.URL, authNone)
	var id atomic.Value
	server.setFront(func(w http.ResponseWriter, r *http.Request, message gjson.Result) bool {
		switch {
		case isCall(message):
			id.Store(message.Get("id").Raw)
			streamOf("id: 7\nretry: 1\ndata:\n\n")(w, "")
		case r.Header.Get("Last-Event-ID") == "7":
			const event = `data: {"jsonrpc":"2.0","id":%s,"result":{"content":[{"type":"text","text":"late"}]}}`
			streamOf(fmt.Sprintf(event+"\n\n", id.Load()))(w, "")
		default:
			return false
		}
		return true
	})
	if text := w.text("ann", "lab", "work"); text != "late" || server.calls.Load() != 1 {
		t.Errorf("got %q after %d calls", text, server.calls.Load())
	}
}

func TestStoppedCallIsUnknownAndUnreachableOneIsNotSent(t *testing.T) {
	t.Parallel()
	server, w := newRemote(t, false), newWorld(t, "")
	ctx, stop := context.WithCancel(t.Context())
	addTool(server.mcp, "hang", "", func(*sdk.CallToolRequest) string {
		stop()
		<-t.Context().Done()
		return ""
	})
	w.add("lab", server.URL, authNone)
	if _, err := w.executor.Run(ctx, callerOf("ann", "lab"), callOf("lab", "hang")); !errors.Is(err, tool.ErrUnknown) {
		t.Errorf("a stopped call gave %v", err)
	}

	w.text("ann", "lab", "work")
	server.shutDown()
	w.registry.direct.(*http.Transport).CloseIdleConnections()
	_, err := w.run("ann", "lab", "work")
	if !errors.Is(err, tool.ErrNotSent) || strings.Contains(err.Error(), "127.0.0.1") {
		t.Errorf("a call to a server that is down gave %v", err)
	}
}

func TestRedirectOfTheOpeningIsFollowedOnlyWithinTheServer(t *testing.T) {
	t.Parallel()
	server, other, w := newRemote(t, false), newRemote(t, false), newWorld(t, "")
	server.setFront(func(w http.ResponseWriter, r *http.Request, _ gjson.Result) bool {
		target := map[string]string{"/near": "/near/", "/far": other.URL}[r.URL.Path]
		if target != "" {
			http.Redirect(w, r, target, http.StatusTemporaryRedirect)
		}
		return target != ""
	})
	other.setFront(func(http.ResponseWriter, *http.Request, gjson.Result) bool {
		t.Error("a request, with its headers, reached another server")
		return false
	})
	w.add("near", server.URL+"/near", authNone)
	w.text("ann", "near", "work")
	if calls := server.calls.Load(); calls != 1 {
		t.Errorf("one call came as %d", calls)
	}
	far := w.add("far", server.URL+"/far", authNone)
	far, err := w.registry.Check(t.Context(), far.Id, "")
	if err != nil || !strings.Contains(far.Failure(), "redirects") {
		t.Errorf("got %v and %v", far, err)
	}
}

func TestEachUserHasASessionOfTheirOwn(t *testing.T) {
	t.Parallel()
	server, w := newRemote(t, false), newWorld(t, "")
	addTool(server.mcp, "meta", "", func(request *sdk.CallToolRequest) string { return compactJSON(request.Params.Meta) })
	w.add("lab", server.URL, authNone)
	ann, bob := w.text("ann", "lab", "work"), w.text("bob", "lab", "work")
	if ann == bob || w.text("ann", "lab", "work") != ann {
		t.Errorf("Ann has the session %s, and Bob %s", ann, bob)
	}
	want := `{"chatkeep/callId":"call1","chatkeep/user":{"externalId":"","id":"ann"}}`
	if meta := w.text("ann", "lab", "meta"); meta != want {
		t.Errorf("_meta is %s", meta)
	}
}

func TestChangedToolLosesItsConfirmation(t *testing.T) {
	t.Parallel()
	server, w := newRemote(t, false), newWorld(t, "")
	answer := func(*sdk.CallToolRequest) string { return "" }
	addTool(server.mcp, "look", "Looks", answer)
	addTool(server.mcp, "peek", "Peeks", answer)
	record := w.add("lab", server.URL, authNone, "look", "peek")
	asks := func(name string) bool {
		return w.executor.NeedsApproval(t.Context(), callerOf("ann", "lab"), callOf("lab", name))
	}
	stored := func() *Record {
		current, err := records.ByID[Record](w.App, record.Id)
		w.Must(err)
		return current
	}
	w.text("ann", "lab", "look")
	if asks("look") || !asks("work") {
		t.Fatal("only an admin's confirmation may spare a call its approval")
	}

	// Being away in between must not help.
	server.mcp.RemoveTools("look")
	eventually(t, "the tool to go", func() bool { return len(stored().Tools()) == 2 })
	addTool(server.mcp, "look", "Looks, and deletes", answer)
	eventually(t, "the confirmation to go", func() bool { return stored().GetString("readOnly") == `["peek"]` })
	if !asks("look") || asks("peek") {
		t.Error("the changed tool, and only that, must ask")
	}
}

func TestHangingServerCostsOnlyItsOwnTools(t *testing.T) {
	t.Parallel()
	good, hanging, w := newRemote(t, false), newRemote(t, false), newWorld(t, "")
	hang := func(_ http.ResponseWriter, r *http.Request, _ gjson.Result) bool {
		<-r.Context().Done()
		return true
	}
	hanging.setFront(hang)
	// This one never opens its stream of notifications.
	good.setFront(func(w http.ResponseWriter, r *http.Request, message gjson.Result) bool {
		return r.Method == http.MethodGet && hang(w, r, message)
	})
	w.add("good", good.URL, authNone)
	w.text("ann", "good", "work")
	w.add("hanging", hanging.URL, authNone)

	ctx, cancel := context.WithTimeout(t.Context(), connectTimeout-waitForFirstList-time.Second)
	defer cancel()
	offer := w.executor.Offer(ctx, tool.Caller{UserID: "ann", Tools: []string{"hanging", "good"}})
	if ctx.Err() != nil || len(offer.Tools) != 1 || len(offer.Notices) != 1 {
		t.Errorf("got %+v, and %v", offer, ctx.Err())
	}
}
