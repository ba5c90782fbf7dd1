package operations_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// private is in everything that users and models say here.
const private = "zanzibar"

func TestNothingPrivateIsLogged(t *testing.T) {
	server, model, ann := start(t, h.Env{
		"CHATKEEP_LOG_LEVEL": "debug", "CHATKEEP_TITLES": "model",
		"CHATKEEP_MODEL_KEY": "key-" + private, "CHATKEEP_METRICS_TOKEN": "metrics-" + private,
	})
	owner := server.Owner()
	server.Superuser().Do(http.MethodPatch, "/api/settings", h.Fields{"logs": h.Fields{"minLevel": -4}}).OK()
	// A provider that quotes what it refuses: titles, insights and all other prompts.
	model.Otherwise(func(c *h.Call) h.Reply { return h.Reply{Status: http.StatusForbidden, Error: "flagged: " + c.Prompt} })
	model.On("Prompt "+private, h.Reply{Text: "Reply " + private, Reasoning: "Thought " + private})

	sent := ann.Ask("", "Prompt "+private)
	h.Eventually(t, "the title to fail", func() bool { return strings.Contains(server.Output(), "the model answered 403") })
	refused := ann.Send("", "Refused "+private)
	h.Equal(t, "the user is told why", strings.Contains(ann.Wait(refused.Task).Str("error"), private), true)
	owner.Post("/api/chat/sessions/"+sent.Session+"/summarize", nil).Want(http.StatusBadGateway)
	ann.Update("sessions", sent.Session, h.Fields{"title": "Title " + private}).OK()
	ann.Create("feedback", h.Fields{"message": sent.Task, "rating": 1, "comment": private}).OK()

	ann.Get("/api/chat/search?q=" + private).OK()
	ann.Get("/api/chat/sessions?rating=" + private).Want(http.StatusBadRequest)
	ann.With("Referer", server.URL+"/history?q="+private).List("messages", `content ~ "`+private+`"`).OK()
	ann.List("messages", private+" ~ ~").Want(http.StatusBadRequest)

	ann.Create("messages", h.Form{Files: []h.File{{Field: "files", Name: private + ".bin", Data: []byte{0, 1, 2}}}}).Want(http.StatusBadRequest)
	message := ann.Attach("", "See", private+".txt", private)
	fileToken := ann.Post("/api/files/token", nil).OK().Str("token")
	server.Guest().Get("/api/files/messages/" + message.Str("id") + "/" + message.Str("files.0") + "?token=" + fileToken).OK()

	secrets := []string{private, h.Password, ann.Token, fileToken}
	for path, body := range map[string]any{
		"/api/chat/sessions/" + sent.Session + "/shares": nil,
		"/api/chat/sessions/" + sent.Session + "/export": nil,
		"/api/chat/feeds": h.Fields{"name": private, "filter": "q=" + private},
	} {
		link := strings.TrimPrefix(ann.Post(path, body).OK().Str("[url,urls.atom].0"), server.URL)
		server.Guest().Get(link).OK()
		secrets = append(secrets, link[len(link)-24:])
	}
	agent := owner.AgentKey(owner.Create("agents", h.Fields{"slug": "outside", "name": "Outside"}).OK().Str("id"))
	agent.Post("/api/chat/activity", h.Fields{"sessionKey": "web:ann", "eventId": "1", "role": private, "text": private}).Want(http.StatusBadRequest)
	secrets = append(secrets, strings.TrimPrefix(agent.Token, "Bearer "))
	server.Guest().With("Authorization", "Bearer metrics-"+private).Get("/metrics").OK()
	server.Guest().Post("/api/collections/users/auth-with-password", h.Fields{"identity": ann.Email, "password": private}).Want(http.StatusBadRequest)

	const last = "Failed to authenticate"
	h.Eventually(t, "the last request to be logged", func() bool { return strings.Contains(server.Output(), last) })
	server.Stop()
	var table string
	err := server.DB("auxiliary.db").QueryRowContext(t.Context(), "SELECT group_concat(message || ' ' || data, char(10)) FROM _logs").Scan(&table)
	h.Equal(t, "read the log table", err, nil)

	for place, log := range map[string]string{"table": table, "output": server.Output()} {
		for _, want := range []string{"GET /api/chat/search", "GET /api/files/messages/", "the model answered 403", refused.Task} {
			if !strings.Contains(log, want) {
				t.Errorf("the %s lacks %q", place, want)
			}
		}
		for line := range strings.Lines(log) {
			for _, secret := range secrets {
				if strings.Contains(line, secret) {
					t.Errorf("the %s holds %q: %s", place, secret, line)
				}
			}
		}
	}
}

func TestOutputHoldsEventsAndTheTableFollowsItsSettings(t *testing.T) {
	server, model, ann := start(t, nil)
	model.On("Refuse", h.Reply{Status: http.StatusBadRequest})
	server.Superuser().Do(http.MethodPatch, "/api/settings", h.Fields{"logs": h.Fields{"minLevel": 4}}).OK()
	server.Guest().Get("/api/chat/boot").Want(http.StatusUnauthorized)
	ann.Get("/api/chat/sessions").OK()
	refused := ann.Send("", "Refuse")
	ann.Wait(refused.Task)
	server.Stop()

	var lines []string
	for line := range strings.Lines(server.Output()) {
		if gjson.Valid(line) {
			lines = append(lines, gjson.Get(line, "[level,msg,task,status]").Raw)
		}
	}
	h.Equal(t, "the output", lines, []string{`["WARN","A reply did not complete","` + refused.Task + `","failed"]`})

	var kept string
	err := server.DB("auxiliary.db").QueryRowContext(t.Context(),
		"SELECT group_concat(message) FROM _logs WHERE message LIKE 'GET /api/chat/%'").Scan(&kept)
	h.Equal(t, "the table", []any{kept, err}, []any{"GET /api/chat/boot", nil})
}
