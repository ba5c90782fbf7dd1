package settings

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const checkPath = "/api/chat/providers/check"

func want(t *testing.T, what string, got, wanted any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(wanted) {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

// wantRefusal wants a 400 that blames the field, in words that include cause.
func wantRefusal(t *testing.T, res h.Response, field, cause string) {
	t.Helper()
	if res.Status != http.StatusBadRequest || !strings.Contains(res.Str("data."+field+".message"), cause) {
		t.Errorf("want %s refused with %q, got %d %s", field, cause, res.Status, res.Body)
	}
}

// stored reads a provider's columns from the database, since no answer holds its secrets.
func stored(t *testing.T, server *h.Server, id, columns string) (values string) {
	t.Helper()
	query := `SELECT concat_ws(' ', ` + columns + `) FROM providers WHERE id = ?`
	if err := server.DB("data.db").QueryRow(query, id).Scan(&values); err != nil {
		t.Fatal(err)
	}
	return values
}

func TestSecretsDoNotFollowAChangedURL(t *testing.T) {
	var requests atomic.Int64
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer elsewhere.Close()
	model, server := h.NewModel(t), h.Start(t)
	admin, root := server.Admin(), server.Superuser()
	root.Do(http.MethodPatch, "/api/settings", h.Fields{"batch": h.Fields{"enabled": true}}).OK()
	id := admin.Create("providers", h.Fields{
		"name": "Hosted", "url": model.URL, "key": "sk-1", "headers": h.Fields{"X-Token": "t-1"},
	}).OK().Str("id")
	batch := func(c *h.Client, body h.Fields) h.Response {
		request := h.Fields{"method": http.MethodPatch, "url": h.Records("providers") + "/" + id, "body": body}
		return c.Post("/api/batch", h.Fields{"requests": []h.Fields{request}})
	}

	for _, c := range []*h.Client{admin, root} {
		for field, bodies := range map[string][]h.Fields{
			"key":     {{}, {"key": " "}, {"key": "", "headers": h.Fields{}}},
			"headers": {{"key": "sk-2"}, {"clearKey": true, "headers": nil}},
		} {
			for _, body := range bodies {
				body["id"], body["url"] = id, elsewhere.URL
				wantRefusal(t, c.Post(checkPath, body), field, "again")
				wantRefusal(t, c.Update("providers", id, body), field, "again")
				batch(c, body).Want(400)
			}
		}
		// The admin UI sends back every field, and those that it cannot read as empty.
		form := map[string]string{"url": elsewhere.URL, "key": "", "headers": "null"}
		wantRefusal(t, c.Update("providers", id, h.Form{Fields: form}), "key", "again")
		form["url"] = model.URL + "/"
		c.Update("providers", id, h.Form{Fields: form}).OK()
		batch(c, h.Fields{"name": "Renamed"}).OK()
		c.Post(checkPath, h.Fields{"id": id}).OK()
	}
	want(t, "requests elsewhere", requests.Load(), 0)
	want(t, "the secrets", stored(t, server, id, "key, headers"), `sk-1 {"X-Token":"t-1"}`)

	batch(admin, h.Fields{"url": elsewhere.URL, "key": "sk-1", "headers": h.Fields{"X-New": "t-2"}}).OK()
	want(t, "entered again", stored(t, server, id, "url, key, headers"), elsewhere.URL+` sk-1 {"X-New":"t-2"}`)
	cleared := admin.Update("providers", id, h.Fields{"url": model.URL, "clearKey": true, "headers": h.Fields{}}).OK()
	want(t, "removed", cleared.Str("[hasKey,headerNames]"), "[false,[]]")
}

func TestHeadersAreWriteOnly(t *testing.T) {
	server := h.Start(t)
	admin := server.Admin()
	created := admin.Create("providers", h.Fields{
		"name": "Hosted", "url": "http://" + h.FreeAddress(t), "headers": h.Fields{"X-Token": "secret", "A": "secret"},
	}).OK()
	for _, res := range []h.Response{created, admin.List("providers", ""), server.Superuser().List("providers", "")} {
		if strings.Contains(res.Body, "secret") || !strings.Contains(res.Body, `"headerNames":["A","X-Token"]`) {
			t.Errorf("the answer is %s", res.Body)
		}
	}
	want(t, "found by a header", admin.List("providers", `headers ~ "secret"`).Num("totalItems"), 0)
}

func TestRacingUpdatesNeverPairAKeyWithAnotherURL(t *testing.T) {
	server := h.Start(t)
	admin := server.Admin()
	here, there := "http://"+h.FreeAddress(t), "http://"+h.FreeAddress(t)
	for range 60 {
		id := admin.Create("providers", h.Fields{"name": "Raced", "url": here}).OK().Str("id")
		var updates sync.WaitGroup
		for _, body := range []h.Fields{{"url": there}, {"url": here, "key": "sk-here"}} {
			updates.Go(func() {
				if _, err := admin.Try(http.MethodPatch, h.Records("providers")+"/"+id, body); err != nil {
					t.Error(err)
				}
			})
		}
		updates.Wait()
		if got := admin.View("providers", id).OK(); got.Str("url") == there && got.Get("hasKey").Bool() {
			t.Fatalf("the key followed: %s", got.Body)
		}
	}
}

func TestCheckProvesTheKey(t *testing.T) {
	admin := h.Start(t).Admin()
	for _, api := range []string{"openai", "anthropic"} {
		for _, publicList := range []bool{true, false} {
			var posts atomic.Int64
			provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				known := r.Header.Get("Authorization") == "Bearer right" || r.Header.Get("X-Api-Key") == "right"
				switch {
				case r.Method == http.MethodGet && (known || publicList):
					fmt.Fprint(w, `{"data":[{"id":"m"}]}`)
				case !known:
					http.Error(w, `{"error":{"message":"Invalid API Key"}}`, http.StatusUnauthorized)
				default:
					posts.Add(1)
					want(t, "the size of a request that could be billed", r.ContentLength, len("{}"))
					http.Error(w, `{"error":{"message":"'messages' is required"}}`, http.StatusBadRequest)
				}
			}))
			check := func(key string) h.Response {
				return admin.Post(checkPath, h.Fields{"api": api, "url": provider.URL, "key": key})
			}
			for _, key := range []string{"", "wrong"} {
				if res := check(key).Want(400); !strings.Contains(res.Str("message"), "Invalid API Key") {
					t.Errorf("the key %q gave %s", key, res.Body)
				}
			}
			want(t, "models", check("right").OK().Strs("models.#.id"), []string{"m"})
			want(t, "whether the list was not proof enough", posts.Load() > 0, publicList)
			provider.Close()
		}
	}
}
