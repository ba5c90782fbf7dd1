//go:build services

package services_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// printedRecipe returns the manual's code block in a language, pointed at the server under test.
func printedRecipe(t *testing.T, language string, server *harness.Server) string {
	t.Helper()
	manual, err := os.ReadFile("../../docs/proxies.md")
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(manual), "```"+language+"\n")
	block, _, _ := strings.Cut(rest, "```")
	if !strings.Contains(block, "127.0.0.1:8090") {
		t.Fatalf("the manual has no %s recipe for 127.0.0.1:8090", language)
	}
	return strings.ReplaceAll(block, "127.0.0.1:8090", strings.TrimPrefix(server.URL, "http://"))
}

func TestProxyRecipesUnderAPath(t *testing.T) {
	proxies := map[string]func(t *testing.T, address, recipe string){
		"nginx": func(t *testing.T, address, recipe string) {
			runNginx(t, t.TempDir(), "access_log off; server { listen "+address+"; "+recipe+" }")
		},
		"caddyfile": func(t *testing.T, address, recipe string) {
			config := "{\nadmin off\ndefault_bind 127.0.0.1\n}\nhttp://" + address + " {\n" + recipe + "}\n"
			runInBackground(t, program(t, "caddy", "run", "--config", writeFile(t, t.TempDir(), "Caddyfile", config)))
		},
	}
	for language, startProxy := range proxies {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			model := harness.NewModel(t)
			server := harness.Start(t, model.Env())
			address := harness.FreeAddress(t)
			startProxy(t, address, printedRecipe(t, language, server))
			public := "http://" + address + "/chat"
			ann := server.Member().Via(public, &http.Client{})
			harness.Eventually(t, "the proxy to answer", func() bool {
				_, err := ann.Try(http.MethodGet, "/api/health", nil)
				return err == nil
			})

			for _, path := range []string{"", "/", "/c/abc"} {
				if page := ann.Get(path).OK().Body; !strings.Contains(page, `<base href="/chat/"`) {
					t.Errorf("the page at /chat%s has no base:\n%s", path, page)
				}
			}
			ann.Get("/sw.js").OK()

			chat := streamThroughProxy(t, server, model, ann)
			ticket := ann.Post("/api/chat/sessions/"+chat+"/export", nil).OK().Str("url")
			link := ann.Post("/api/chat/sessions/"+chat+"/shares", nil).OK().Str("url")
			shared, isUnderPath := strings.CutPrefix(link, public)
			if !isUnderPath {
				t.Fatalf("a share link leads to %s", link)
			}
			guest := ann.With("Authorization", "")
			for _, path := range []string{ticket, shared} {
				if body := guest.Get(path).OK().Body; !strings.Contains(body, "Write") {
					t.Errorf("%s lacks the chat: %s", path, body)
				}
			}
		})
	}
}
