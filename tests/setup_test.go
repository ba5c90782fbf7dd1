package tests

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

var setupLink = regexp.MustCompile(`(\S+)/setup#(\w+)`)

func TestSetupLinkMakesOneOwner(t *testing.T) {
	t.Parallel()
	server := h.Start(t, h.Env{"CHATKEEP_OWNER_EMAIL": "", "CHATKEEP_OWNER_PASSWORD": "", "CHATKEEP_URL": "https://chat.example.com/"})
	guest := server.Guest()
	printedToken := func(n int) string {
		h.Eventually(t, "the set-up link", func() bool { return len(setupLink.FindAllString(server.Output(), -1)) >= n })
		link := setupLink.FindAllStringSubmatch(server.Output(), -1)[n-1]
		h.Equal(t, "address", link[1], "https://chat.example.com")
		return link[2]
	}
	claim := func(token, email, password string) h.Fields {
		return h.Fields{"token": token, "email": email, "password": password}
	}
	old := printedToken(1)
	server.Stop()
	server.Start()
	token := printedToken(2)

	for _, wrong := range []string{"", "guess", old} {
		guest.Post("/api/chat/setup", claim(wrong, h.OwnerEmail, h.Password)).Want(403)
	}
	for _, collection := range []string{"users", "_superusers"} {
		if guest.Create(collection, h.Fields{"email": h.OwnerEmail, "password": h.Password, "passwordConfirm": h.Password}).Status < 400 {
			t.Fatalf("a guest joined %s", collection)
		}
	}
	guest.Post("/api/chat/setup", claim(token, h.OwnerEmail, "short")).Want(400)
	h.Equal(t, "required", guest.Get("/api/chat/setup").Str("required"), "true")

	answers := make([]h.Response, 4)
	var claimants sync.WaitGroup
	for i := range answers {
		claimants.Go(func() {
			answers[i], _ = guest.Try(http.MethodPost, "/api/chat/setup", claim(token, h.NewID()+"@example.com", h.Password))
		})
	}
	claimants.Wait()
	var winners []h.Response
	for _, answer := range answers {
		if answer.Status != http.StatusForbidden {
			winners = append(winners, answer.OK())
		}
	}
	h.Equal(t, "winners", len(winners), 1)

	guest.Token = winners[0].Str("token")
	owner := guest.Get("/api/chat/boot").OK().At("user")
	h.Equal(t, "role", owner.Str("role"), "owner")
	root := server.SignIn("_superusers", owner.Str("email"))
	h.Equal(t, "users and superusers", []int{root.List("users", "").Num("totalItems"), root.List("_superusers", "").Num("totalItems")}, []int{1, 1})
	h.Equal(t, "required", guest.Get("/api/chat/setup").Str("required"), "false")
}

func TestOwnerVariablesCountOnlyAtTheFirstStart(t *testing.T) {
	t.Parallel()
	secret := filepath.Join(t.TempDir(), "password")
	if err := os.WriteFile(secret, []byte(h.Password+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	server := h.Start(t, h.Env{"CHATKEEP_OWNER_PASSWORD": "", "CHATKEEP_OWNER_PASSWORD_FILE": secret})
	server.Stop()
	server.Env = h.Env{"CHATKEEP_OWNER_EMAIL": "usurper@example.com", "CHATKEEP_OWNER_PASSWORD": "another password"}
	server.Start()

	h.Equal(t, "users", server.Superuser().List("users", "").Str("items.#.[email,role]"), `[["owner@example.com","owner"]]`)
	h.Equal(t, "workspaces", server.Owner().List("workspaces", "").Num("totalItems"), 1)
	if output := server.Output(); setupLink.MatchString(output) || strings.Contains(output, h.Password) {
		t.Fatalf("the server printed %s", output)
	}
	if page := server.Guest().Get("/_/").OK(); !strings.Contains(page.Body, "<html") {
		t.Fatalf("the admin UI is %.200s", page.Body)
	}
}

func TestBadSettingStopsTheStartByName(t *testing.T) {
	t.Parallel()
	for name, value := range map[string]string{
		"CHATKEEP_OWNER_EMAIL":     "nobody",
		"CHATKEEP_OWNER_PASSWORD":  "short",
		"CHATKEEP_URL":             "chat.example.com",
		"CHATKEEP_MODEL":           "needs-a-url",
		"CHATKEEP_MODEL_API":       "gemini",
		"CHATKEEP_MODEL_CONTINUE":  "yes",
		"CHATKEEP_MODEL_KEY_FILE":  filepath.Join(t.TempDir(), "missing"),
		"CHATKEEP_USER_TASK_LIMIT": "many",
		"CHATKEEP_QUICK_CHAT_TTL":  "7 days",
	} {
		output, err := h.New(t, h.Env{name: value}).Run("serve", "--http", h.FreeAddress(t))
		if err == nil || !strings.Contains(output, name) {
			t.Errorf("%s=%s gave %v: %s", name, value, err, output)
		}
	}
}

func TestOnlyOneServerRunsAFoldersTasks(t *testing.T) {
	server, model, ann := startChat(t)
	held := holdReply(model, ann, "", "Write")

	if output, err := server.Run("serve", "--http", h.FreeAddress(t)); err == nil || !strings.Contains(output, server.Dir) {
		t.Errorf("a second server gave %v: %s", err, output)
	}
	command := []string{"superuser", "upsert", "second@example.com", h.Password}
	if output, err := server.Run(command...); err != nil {
		t.Errorf("a command beside the server gave %v: %s", err, output)
	}
	server.Kill()
	if output, err := server.Run(command...); err != nil {
		t.Errorf("a command alone gave %v: %s", err, output)
	}
	h.Equal(t, "calls", len(model.Calls()), 1)

	held.gate.Open()
	server.Start()
	wantReply(t, ann, held.Task, "completed", held.text)
}

func TestTakenPortIsAnErrorAndCostsNoRestart(t *testing.T) {
	server, model, ann := startChat(t)
	held := holdReply(model, ann, "", "Write")
	server.Kill()
	taken := strings.TrimSuffix(strings.TrimPrefix(model.URL, "http://"), "/v1")
	for range 6 { // as a service manager would
		if output, err := server.Run("serve", "--http", taken); err == nil || !strings.Contains(output, taken) {
			t.Fatalf("a taken port gave %v: %s", err, output)
		}
	}
	held.gate.Open()
	server.Start()
	wantReply(t, ann, held.Task, "completed", held.text)
}
