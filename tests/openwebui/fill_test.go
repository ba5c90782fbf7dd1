//go:build openwebui

package openwebui_test

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// team is a real Open WebUI that a few people have used, through its API alone.
type team struct {
	*h.OpenWebUI
	t             *testing.T
	root, ann, bo *h.Client
	picture       string
}

const (
	lease    = "The rent is 900 a month."
	handbook = "Holidays are booked two weeks ahead."
)

func passwordOf(email string) string { return "öld password of " + email }

func fill(t *testing.T, model *h.Model) *team {
	w := &team{OpenWebUI: h.StartOpenWebUI(t, "../../.tools/open-webui/bin/open-webui", model.URL), t: t}
	w.root = w.As(w.Guest().Post("/api/v1/auths/signup", account("Root", "admin")))
	w.ann = w.As(w.root.Post("/api/v1/auths/add", account("Ann", "user")))
	w.bo = w.As(w.root.Post("/api/v1/auths/add", account("Bo", "user")))
	w.root.Post("/api/v1/auths/add", account("Pat", "pending")).OK()

	// Ann is in Legal only by way of its subgroup.
	legal := w.group("Legal", nil)
	w.root.Post("/api/v1/groups/id/"+w.group("Contracts", legal)+"/users/add", h.Fields{"user_ids": []string{w.ann.ID}}).OK()
	w.addModels(legal)
	w.root.Post("/api/v1/prompts/create", h.Fields{
		"command": "review", "name": "Review", "content": "Review {{text}} as of {{CURRENT_DATE}}",
		"access_grants": readBy("group", legal),
	}).OK()
	w.root.Post("/api/v1/prompts/create", h.Fields{"command": "mine", "name": "Mine", "content": "Private"}).OK()
	w.ann.Post("/api/v1/notes/create", h.Fields{"title": "Shopping", "data": h.Fields{}}).OK()
	w.ann.Post("/api/v1/memories/add", h.Fields{"content": "Ann likes tea"}).OK()
	w.addChats()
	return w
}

func account(name, role string) h.Fields {
	email := strings.ToLower(name) + "@example.com"
	return h.Fields{"name": name, "email": email, "password": passwordOf(email), "role": role}
}

func readBy(kind, id string) []h.Fields {
	return []h.Fields{{"principal_type": kind, "principal_id": id, "permission": "read"}}
}

func (w *team) group(name string, parent any) string {
	group := h.Fields{"name": name, "description": "", "parent_group_id": parent}
	return w.root.Post("/api/v1/groups/create", group).OK().Str("id")
}

func (w *team) addModels(legal string) {
	knowledge := w.root.Post("/api/v1/knowledge/create", h.Fields{
		"name": "Handbook", "description": "", "access_grants": readBy("group", legal),
	}).OK()
	file := w.upload(w.root, "handbook.txt", handbook, true)
	w.root.Post("/api/v1/knowledge/"+knowledge.Str("id")+"/file/add", h.Fields{"file_id": file.Str("id")}).OK()

	attached := []h.Fields{{"id": knowledge.Str("id"), "name": "Handbook", "type": "collection"}}
	for _, model := range []h.Fields{
		{"id": h.ModelName, "name": "Plain", "access_grants": readBy("user", "*"), "meta": h.Fields{}, "params": h.Fields{}},
		{
			"id": "lawyer", "name": "Lawyer", "base_model_id": h.ModelName, "access_grants": readBy("group", legal),
			"meta":   h.Fields{"knowledge": attached},
			"params": h.Fields{"system": "You advise {{USER_NAME}} on law.", "temperature": 0.25},
		},
		{
			"id": "poet", "name": "Poet", "base_model_id": h.ModelName, "access_grants": readBy("user", w.bo.ID),
			"meta": h.Fields{}, "params": h.Fields{"system": "Rhyme."},
		},
		{"id": "secret", "name": "Secret", "base_model_id": h.ModelName, "meta": h.Fields{}, "params": h.Fields{}},
	} {
		w.root.Post("/api/v1/models/create", model).OK()
	}
	w.root.Get("/api/models?refresh=true").OK()
}

func (w *team) upload(user *h.Client, name, content string, process bool) h.Response {
	path := "/api/v1/files/?process=false"
	if process {
		path = "/api/v1/files/?process_in_background=false"
	}
	return user.Post(path, h.Form{Files: []h.File{{Field: "file", Name: name, Data: []byte(content)}}}).OK()
}

func (w *team) addChats() {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))); err != nil {
		w.t.Fatal(err)
	}
	w.picture = picture.String()
	document, door := w.upload(w.ann, "lease.txt", lease, true), w.upload(w.ann, "door.png", w.picture, false)
	// These have the fields that its web app gives a message's files.
	files := []h.Fields{
		{"type": "file", "id": document.Str("id"), "url": document.Str("id"), "name": "lease.txt", "file": document.Value()},
		{"type": "file", "id": door.Str("id"), "url": door.Str("id"), "name": "door.png", "content_type": "image/png"},
	}

	chat := w.say(w.ann, "", "lawyer", h.Fields{"id": "q1", "content": "Is this lease fair?", "files": files})
	w.say(w.ann, chat, "lawyer", h.Fields{"id": "q2", "parentId": "q1-reply", "content": "And the deposit?"})
	w.say(w.ann, chat, "lawyer", h.Fields{"id": "q3", "parentId": "q1-reply", "content": "And the notice?"})
	w.ann.Post("/api/v1/chats/"+chat, h.Fields{"chat": h.Fields{"title": "Lease"}}).OK()
	home := w.ann.Post("/api/v1/folders/", h.Fields{"name": "Home"}).OK().Str("id")
	flat := w.ann.Post("/api/v1/folders/", h.Fields{"name": "Flat", "parent_id": home}).OK().Str("id")
	w.ann.Post("/api/v1/chats/"+chat+"/folder", h.Fields{"folder_id": flat}).OK()
	w.ann.Post("/api/v1/chats/"+chat+"/share", nil).OK()

	chat = w.say(w.bo, "", "poet", h.Fields{"id": "q1", "content": "Ein Gedicht über 猫"})
	w.bo.Post("/api/v1/chats/"+chat, h.Fields{"chat": h.Fields{"title": "Cats"}}).OK()
	w.bo.Post("/api/v1/chats/"+chat+"/pin", nil).OK()
}

// say sends a message as its web app does, and waits until Open WebUI has stored the model's reply.
func (w *team) say(user *h.Client, chat, model string, message h.Fields) (chatID string) {
	reply := message["id"].(string) + "-reply"
	message["role"] = "user"
	chat = user.Post("/api/chat/completions", h.Fields{
		"model": model, "stream": true, "chat_id": chat, "session_id": "tab", "id": reply,
		"parent_id": message["parentId"], "user_message": message,
		"messages": []h.Fields{{"role": "user", "content": message["content"]}},
	}).OK().Str("chat_id")
	h.Eventually(w.t, "Open WebUI to store a reply", func() bool {
		return user.Get("/api/v1/chats/" + chat).OK().Get("chat.history.messages." + reply + ".done").Bool()
	})
	return chat
}
