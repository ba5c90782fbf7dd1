package keys

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const keysPath = "/api/chat/keys"

func TestAKeyIsShownOnceAndItsUseIsKept(t *testing.T) {
	w := start(t)
	ann := w.Member()
	key := ann.Key(h.Fields{"name": " Laptop ", "agents": []string{"support", w.support}, "expiresAt": "2999-01-31T12:00:00Z"})

	listed := ann.Get(keysPath).OK()
	h.Equal(t, "the key", listed.Get(`items.0.[id,name,agents,visitors,expiresAt,lastUsedAt]`).Raw,
		`["`+key.KeyID+`","Laptop",["`+w.support+`"],false,"2999-01-31 12:00:00.000Z",""]`)
	h.Equal(t, "the list holds the secret", strings.Contains(listed.Body, key.Secret()), false)
	h.Equal(t, "an admin's list", w.admin.Get(keysPath).OK().Num("items.#"), 0)
	w.admin.Do("DELETE", keysPath+"/"+key.KeyID, nil).Want(404)

	sent := key.Ask("", "Hello")
	h.Equal(t, "the chat", ann.View("sessions", sent.Session).Get("[owner,key]").Raw, `["`+ann.ID+`","`+key.KeyID+`"]`)
	db := w.DB("data.db")
	saved := func() (at string) {
		if err := db.QueryRow(`SELECT lastUsedAt FROM keys`).Scan(&at); err != nil {
			t.Fatal(err)
		}
		return at
	}
	h.Eventually(t, "the first use to be saved", func() bool { return saved() != "" })
	first := saved()
	if last := ann.Get(keysPath).Str("items.0.lastUsedAt"); last <= first {
		t.Errorf("the list says %s, which is not after the first use at %s", last, first)
	}

	w.Kill()
	w.Start()
	h.Equal(t, "the use that survived", ann.Get(keysPath).Str("items.0.lastUsedAt") >= first, true)
	key.Ask(sent.Session, "Again")
	w.Stop()
	files, _ := filepath.Glob(filepath.Join(w.Dir, "*.db*"))
	for _, path := range files {
		if content, _ := os.ReadFile(path); strings.Contains(string(content)+w.Output(), key.Secret()) {
			t.Errorf("%s or the log holds the key", path)
		}
	}
}

func TestBadRequestsNameTheirField(t *testing.T) {
	w := start(t)
	reporter := w.admin.Create("agents", h.Fields{"name": "Reporter"}).OK().Str("id")
	for body, field := range map[string]string{
		`{}`:            "name",
		`{"name":"  "}`: "name",
		`{"name":"` + strings.Repeat("x", 201) + `"}`: "name",
		`{"name":"x","agents":["nobody"]}`:            "agents",
		`{"name":"x","agents":[""]}`:                  "agents",
		`{"name":"x","agents":["` + reporter + `"]}`:  "agents",
		`{"name":"x","agents":"support"}`:             "agents",
		`{"name":"x","agent":["support"]}`:            "agent",
		`{"name":"x","expiresAt":"soon"}`:             "expiresAt",
		`{"name":"x","expiresAt":"2001-01-01"}`:       "expiresAt",
		`{"name":"x","expires_at":"2999-01-01"}`:      "expires_at",
	} {
		wantInvalid(t, w.admin.Post(keysPath, body), field)
	}
	for _, body := range []string{"", "[]", "{"} {
		w.admin.Post(keysPath, body).Want(400)
	}
	h.Equal(t, "keys made", w.admin.Get(keysPath).Num("items.#"), 0)

	shop := w.shopKey()
	for body, field := range map[string]string{
		`{}`:                                  "externalId",
		`{"externalId":7}`:                    "externalId",
		`{"externalId":"ann "}`:               "externalId",
		`{"externalId":"ann","ttl":0}`:        "ttl",
		`{"externalId":"ann","ttl":86401}`:    "ttl",
		`{"externalId":"ann","ttl":"1h"}`:     "ttl",
		`{"externalId":"ann","role":"admin"}`: "role",
		`{"externalId":"ann","name":"` + strings.Repeat("x", 256) + `"}`:             "name",
		`{"externalId":"ann","instructions":"` + strings.Repeat("x", 100_001) + `"}`: "instructions",
	} {
		wantInvalid(t, shop.Post(visitorsPath, body), field)
	}

	for range 99 {
		w.admin.Key(nil)
	}
	wantInvalid(t, w.admin.Post(keysPath, h.Fields{"name": "One too many"}), "name")
}

func TestAKeyUsesOnlyItsAgents(t *testing.T) {
	w := start(t)
	tools := h.NewToolServer(t)
	w.AddTools(tools, "always")
	ann := w.Member()
	key := ann.Key(h.Fields{"agents": []string{"support"}})

	own := key.Ask("", "Hello")
	h.Equal(t, "the agent in place of the default", key.View("sessions", own.Session).Str("agent"), w.support)
	h.Equal(t, "the first screen's agents", key.Get("/api/chat/boot").Strs("agents.#.id"), []string{w.support})

	general := ann.Ask("", "Hello")
	message := h.Fields{"id": "m", "role": "user", "parts": []h.Fields{{"type": "text", "text": "x"}}}
	for _, res := range []h.Response{
		key.Create("sessions", h.Fields{"agent": w.general}),
		key.Update("sessions", own.Session, h.Fields{"agent": w.general}),
		key.Create("messages", h.Fields{"content": "x", "agent": w.general}),
		key.Create("messages", h.Fields{"content": "x", "session": own.Session, "agent": w.general}),
		key.Create("messages", h.Fields{"content": "x", "session": general.Session}),
		key.Create("tasks", h.Fields{"prompt": general.Message}),
		key.Create("tasks", h.Fields{"continues": own.Task, "agent": w.general}),
		key.Post("/api/ai-sdk", h.Fields{"id": "chat", "agent": w.general, "message": message}),
	} {
		wantInvalid(t, res, "agent")
	}

	w.model.Run("Write", h.Use("lab__write", "{}"), h.Reply{Text: "Done"})
	call := ann.AwaitPending(ann.Send("", "Write").Task)
	key.Decide(call.Str("id"), true).Want(403)
	h.Equal(t, "calls that ran", len(tools.Runs()), 0)

	// With its only agent gone, the key has none, and not all.
	w.admin.Delete("agents", w.support).OK()
	wantInvalid(t, key.Create("messages", h.Fields{"content": "x"}), "agent")
}

func TestAKeysEndEndsItsStreamsAndItsVisitors(t *testing.T) {
	w := start(t)
	bystander := w.listen(w.shopKey().Visitor("ann"))
	password := h.Fields{"password": h.Password + "!", "passwordConfirm": h.Password + "!"}

	for name, end := range map[string]func(maker, key *h.Client){
		"revoked":      func(maker, key *h.Client) { maker.Do("DELETE", keysPath+"/"+key.KeyID, nil).OK() },
		"new password": func(maker, _ *h.Client) { w.Owner().Update("users", maker.ID, password).OK() },
		"user deleted": func(maker, _ *h.Client) { w.Owner().Delete("users", maker.ID).OK() },
	} {
		t.Log(name)
		maker := w.Admin()
		key := maker.Key(h.Fields{"visitors": true})
		bearer, visitor := w.listen(key), w.listen(key.Visitor("ann"))
		if name == "user deleted" { // their own replies are deleted too, which the stream may say first
			bearer = visitor
			visitor = w.listen(key.Visitor("bob"))
		}
		end(maker, key)
		bearer.wantEnded()
		visitor.wantEnded()
		key.Get("/api/chat/boot").Want(401)

		visitor.gate.Open()
		h.Equal(t, "the reply, which goes on", w.admin.Wait(visitor.task).Str("response"), wholeText)
	}
	bystander.wantWholeReply()
}

func TestExpiryEndsStreams(t *testing.T) {
	w := start(t)
	// The replies stand ready, so that all a short-lived login has to do in time is to connect.
	lasting := w.shopKey()
	annsTask, adminsTask := w.listen(lasting.Visitor("ann")).task, w.listen(w.admin).task

	for name, open := range map[string]func(seconds int) *h.Stream{
		"a visitor's token": func(seconds int) *h.Stream {
			return lasting.Visitor("ann", h.Fields{"ttl": seconds}).NewStream(annsTask)
		},
		"a key": func(seconds int) *h.Stream {
			return w.admin.Key(h.Fields{"expiresAt": inSeconds(seconds)}).NewStream(adminsTask)
		},
	} {
		stream := open(2)
		for seconds := 4; stream.TryReconnect() != nil && seconds < 60; seconds *= 2 { // on a slow machine
			stream = open(seconds)
		}
		var err error
		for err == nil {
			_, err = stream.Read()
		}
		if err = stream.TryReconnect(); err == nil || !strings.Contains(err.Error(), "has expired") {
			t.Errorf("once %s has ended its stream: %v", name, err)
		}
	}

	key := w.admin.Key(h.Fields{"visitors": true, "expiresAt": inSeconds(600)})
	login := key.Post(visitorsPath, h.Fields{"externalId": "ann", "ttl": 3600}).OK()
	h.Equal(t, "a token's expiry", login.Str("expiresAt"), w.admin.Get(keysPath).Str("items.0.expiresAt"))
}

func inSeconds(n int) string {
	return time.Now().Add(time.Duration(n) * time.Second).Format(time.RFC3339Nano)
}

func TestAKeysFileTokenHasNoMoreThanTheKey(t *testing.T) {
	w := start(t)
	key := w.shopKey()
	visitor := key.Visitor("ann")
	fileOf := func(c *h.Client) string {
		message := c.Attach("", "Read this", "note.txt", "a note")
		h.Equal(t, "one's own file", c.Attachment(message.JSON), "a note")
		return "/api/files/messages/" + message.Str("id") + "/" + message.Str("files.0") + "?token="
	}
	tokenOf := func(c *h.Client) string { return c.Post("/api/files/token", nil).OK().Str("token") }
	keys, visitors, members := fileOf(key), fileOf(visitor), fileOf(w.Member())
	keyToken, visitorToken, guest := tokenOf(key), tokenOf(visitor), w.Guest()

	guest.Get(members + tokenOf(w.admin)).OK()
	for _, path := range []string{members + keyToken, visitors + keyToken, keys + visitorToken, keys + key.Secret()} {
		guest.Get(path).Want(404)
	}
	asLogin := strings.Replace(keyToken, "ck_file_", "ck_visitor_", 1)
	guest.With("Authorization", asLogin).Get("/api/chat/sessions").Want(401)
	guest.With("Authorization", keyToken).Get("/api/chat/sessions").Want(401)

	guest.Get(keys + keyToken).OK()
	w.admin.Do("DELETE", keysPath+"/"+key.KeyID, nil).OK()
	guest.Get(keys + keyToken).Want(404)
	guest.Get(visitors + visitorToken).Want(404)
}
