package bots

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/tests/harness"
)

const slackToken, slackAppToken = "xoxb-1-slack-secret", "xapp-1-slack-app-secret"

type slack struct {
	standIn
	socket *websocket.Conn
	// pending are envelopes without an acknowledgement. Each new connection gets them again.
	pending []object
	answers []string
	// starts are the messages of people that threads began with, by their ts.
	starts map[string]object
}

func newSlack(t *testing.T) *slack {
	sl := &slack{}
	sl.Service, sl.Post, sl.Edit, sl.Limit = "slack", "chat.postMessage", "chat.update", 3000
	sl.Fields = harness.Fields{"service": "slack", "token": slackToken, "appToken": slackAppToken, "url": sl.serve(t, sl) + "/api/"}
	return sl
}

func (sl *slack) timestamp() string {
	sl.serial++
	return fmt.Sprintf("1700000000.%05d0", sl.serial) // as a number, it would lose its last digit
}

func (sl *slack) push(kind string, payload object, retry int) {
	sl.locked(func() {
		envelope := object{"envelope_id": sl.timestamp(), "type": kind, "payload": payload, "retry_attempt": retry}
		sl.pending = append(sl.pending, envelope)
		sl.unconfirmed++
		sl.send(envelope)
	})
}

func (sl *slack) send(envelope object) {
	if sl.socket != nil && wsjson.Write(context.Background(), sl.socket, envelope) == nil && envelope["envelope_id"] != nil {
		sl.handed++
	}
}

func (sl *slack) event(s said) object {
	event := object{"type": "message", "channel_type": "im", "channel": "D" + s.From, "user": s.From}
	text := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(s.Text)
	if s.Group != "" {
		if event["channel"], event["channel_type"] = "C"+s.Group, "channel"; !s.Aside {
			event["type"], event["channel_type"], text = "app_mention", nil, "<@UBOT> "+text
		}
	}
	var files []object
	for _, file := range s.Files {
		sl.locked(func() { sl.files[file.Name] = file.Content })
		address := strings.TrimSuffix(sl.Fields["url"].(string), "api/") + "files/" + url.PathEscape(file.Name)
		files = append(files, object{"name": file.Name, "size": file.Size, "url_private_download": address})
		event["subtype"], event["files"] = "file_share", files
	}
	maps.Copy(event, s.With)
	sl.locked(func() { event["text"], event["ts"] = text, sl.timestamp() })
	if s.Thread != "" {
		event["thread_ts"] = s.Thread
	}
	return event
}

func (sl *slack) say(s said) (room, thread string) {
	event := sl.event(s)
	if s.Edit {
		edited := object{"type": "message", "user": s.From, "text": s.Text, "ts": sl.lastSaid, "edited": object{}}
		event["subtype"], event["message"], event["user"], event["text"] = "message_changed", edited, nil, nil
	} else {
		sl.lastSaid = event["ts"]
	}
	if command, text, _ := strings.Cut(s.Text, " "); strings.HasPrefix(command, "/") && s.Group == "" {
		sl.push("slash_commands", object{
			"command": command, "text": text, "user_id": s.From, "channel_id": event["channel"], "trigger_id": event["ts"],
		}, 0)
	} else {
		sl.push("events_api", object{"event_id": event["ts"], "event": event}, 0)
	}
	if thread = s.Thread; s.Group != "" {
		thread = cmp.Or(thread, event["ts"].(string))
	}
	return event["channel"].(string), thread
}

func (sl *slack) press(from string, m shown, value string) {
	action := object{"action_id": m.Body.Get("1.elements.0.action_id").Str, "value": value}
	sl.locked(func() { action["action_ts"] = sl.timestamp() })
	sl.push("interactive", object{"type": "block_actions", "user": object{"id": from}, "channel": object{"id": m.Room}, "actions": []object{action}}, 0)
}

func (sl *slack) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/socket" {
		sl.serveSocket(w, r)
		return
	}
	name, isFile := strings.CutPrefix(r.URL.Path, "/files/")
	if isFile && r.Header.Get("Authorization") == "Bearer "+slackToken {
		sl.download(w, r, name)
		return
	}
	if upload, _, err := r.FormFile("file"); err == nil {
		content, _ := io.ReadAll(upload)
		sl.locked(func() { sl.pictures = append(sl.pictures, string(content)) })
		return
	}
	w.Header().Set("X-OAuth-Scopes", "app_mentions:read,channels:history,chat:write,commands,files:write,"+
		"groups:history,im:history,mpim:history,users:read")
	method, wanted := strings.TrimPrefix(r.URL.Path, "/api/"), slackToken
	if method == "apps.connections.open" {
		wanted = slackAppToken
	}
	allowsPreviews := r.FormValue("unfurl_links") != "false" || r.FormValue("unfurl_media") != "false"
	if allowsPreviews && (method == sl.Post || method == sl.Edit) {
		sl.t.Errorf("%s lets Slack fetch the addresses in a reply", method)
	}
	sl.handle(w, r, method, func(w http.ResponseWriter, o outcome) {
		answer, fault := object{}, "invalid_auth"
		switch {
		case o == throttled:
			fault = "ratelimited"
		case o == blocked:
			fault = "not_in_channel"
		case cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.Form.Get("token")) == wanted:
			answer, fault = sl.answer(method, r)
		}
		switch fault {
		case "":
			answer["ok"] = true
			writeJSON(w, http.StatusOK, answer)
		case "ratelimited":
			w.Header().Set("Retry-After", fmt.Sprint(throttlePause.Seconds()))
			writeJSON(w, http.StatusTooManyRequests, object{"ok": false, "error": fault})
		default:
			writeJSON(w, http.StatusOK, object{"ok": false, "error": fault})
		}
	})
}

func (sl *slack) serveSocket(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	sl.locked(func() {
		sl.socket = socket
		sl.send(object{"type": "hello"})
		for _, envelope := range sl.pending {
			envelope["retry_attempt"] = envelope["retry_attempt"].(int) + 1
			sl.send(envelope)
		}
	})
	for {
		_, ack, err := socket.Read(sl.t.Context())
		if err != nil {
			return
		}
		sl.locked(func() {
			sl.answers = append(sl.answers, gjson.GetBytes(ack, "payload.text").Str)
			sl.pending = slices.DeleteFunc(sl.pending, func(e object) bool {
				return !sl.deaf && e["envelope_id"] == gjson.GetBytes(ack, "envelope_id").Str
			})
			sl.unconfirmed = len(sl.pending)
		})
	}
}

func (sl *slack) answer(method string, r *http.Request) (answer object, fault string) {
	room := r.Form.Get("channel")
	switch method {
	case "auth.test":
		return object{"url": "https://team.example/", "user": "keep", "user_id": "UBOT"}, ""
	case "apps.connections.open":
		return object{"url": "ws://" + r.Host + "/socket"}, ""
	case "users.info":
		return object{"user": object{"real_name": "Person " + r.Form.Get("user")}}, ""
	case "files.getUploadURLExternal":
		return object{"upload_url": "http://" + r.Host + "/upload", "file_id": "F1"}, ""
	case "files.completeUploadExternal":
		return object{"files": []object{{"id": "F1"}}}, ""
	case "chat.postEphemeral":
		sl.whispers = append(sl.whispers, r.Form.Get("text"))
		return object{}, ""
	case "conversations.history", "conversations.replies":
		if start := sl.starts[r.Form.Get("ts")]; start != nil && !r.Form.Has("oldest") {
			return object{"messages": []object{start}}, ""
		}
		return sl.history(r.Form), ""
	case "chat.postMessage":
		if !sl.withinRate(room, time.Second) {
			return nil, "ratelimited"
		}
	case "chat.update", "chat.delete":
		if !sl.withinRate(method, time.Minute/50) {
			return nil, "ratelimited"
		}
	default:
		return nil, "unknown_method"
	}

	m := &shown{Room: room, Thread: r.Form.Get("thread_ts"), Body: gjson.Parse(r.Form.Get("blocks"))}
	if method != "chat.delete" {
		if fault := sl.read(m, r.Form); fault != "" {
			return nil, fault
		}
	}
	switch i := sl.find(room, r.Form.Get("ts")); {
	case method == "chat.postMessage":
		m.ID, sl.messages = sl.timestamp(), append(sl.messages, m)
	case i < 0:
		return nil, "message_not_found"
	case method == "chat.delete":
		sl.messages = slices.Delete(sl.messages, i, i+1)
	default:
		m.ID, m.Thread, sl.messages[i] = sl.messages[i].ID, sl.messages[i].Thread, m
	}
	return object{"channel": room, "ts": m.ID}, ""
}

// history gives one message a page.
func (sl *slack) history(form url.Values) object {
	for _, m := range sl.messages {
		if m.Room == form.Get("channel") && m.Thread == form.Get("ts") && m.ID > max(form.Get("oldest"), form.Get("cursor")) {
			return object{"messages": []object{{"ts": m.ID, "blocks": m.Body.Value()}}, "response_metadata": object{"next_cursor": m.ID}}
		}
	}
	return object{}
}

var slackMention = regexp.MustCompile(`<[@!#]`)

// read fills in what a message shows.
func (sl *slack) read(m *shown, form url.Values) (fault string) {
	if slackMention.MatchString(form.Get("text")) || form.Get("parse") != "none" || form.Has("link_names") {
		sl.t.Errorf("the bot's text could mention someone: %v", form)
	}
	var sections []string
	for _, section := range m.Body.Get("0.elements").Array() {
		texts := harness.JSON{Result: section}.Strs("elements.#.text")
		if len(texts) == 0 || slices.Contains(texts, "") || len(texts) != len(section.Get("elements").Array()) {
			return "invalid_blocks"
		}
		sections = append(sections, strings.Join(texts, ""))
	}
	m.Text = strings.Join(sections, "\n")
	m.Thumbs = harness.JSON{Result: m.Body}.Strs("1.elements.0.[positive_button.value,negative_button.value]")
	if m.Body.Get("1.type").Str == "actions" {
		m.Thumbs, m.Choices = nil, harness.JSON{Result: m.Body}.Strs("1.elements.#.value")
	}
	switch {
	case m.Body.Get("0.type").Str != "rich_text" || len(sections) == 0:
		return "invalid_blocks"
	case utf8.RuneCountInString(form.Get("text")) > 4000:
		return "msg_too_long"
	case utf8.RuneCountInString(m.Text) > sl.Limit:
		return "msg_blocks_too_long"
	}
	return ""
}
