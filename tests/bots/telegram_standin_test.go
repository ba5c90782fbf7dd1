package bots

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/tests/harness"
)

const telegramToken = "7000:telegram-secret"

// anonymousAdmin writes in the name of a group.
const anonymousAdmin = "555"

type object = map[string]any

type telegram struct {
	standIn
	updates []object
	lastID  int
	webhook bool
}

func newTelegram(t *testing.T) *telegram {
	tg := &telegram{lastID: 5000, webhook: true}
	tg.Service, tg.Post, tg.Edit, tg.Limit = "telegram", "sendMessage", "editMessageText", 4096
	tg.Fields = harness.Fields{"service": "telegram", "token": telegramToken, "url": tg.serve(t, tg)}
	return tg
}

func number(id string) int {
	n, _ := strconv.Atoi(id)
	return n
}

func (tg *telegram) push(kind string, content object) {
	tg.locked(func() {
		tg.lastID++
		tg.serial++
		switch kind {
		case "message":
			content["message_id"], tg.lastSaid = tg.serial, tg.serial
		case "edited_message":
			content["message_id"] = tg.lastSaid
		default:
			content["id"] = fmt.Sprint(tg.serial)
		}
		tg.updates = append(tg.updates, object{"update_id": tg.lastID, kind: content})
		tg.unconfirmed++
	})
}

func telegramUser(id string) object {
	return object{"id": number(id), "first_name": "Person", "last_name": id}
}

func (tg *telegram) say(s said) (room, thread string) {
	room, kind := s.From, "private"
	if s.Group != "" {
		if room, kind = "-"+s.Group, "supergroup"; !s.Aside {
			s.Text = "@Keep_Bot " + s.Text
		}
	}
	message := object{"from": telegramUser(s.From), "chat": object{"id": number(room), "type": kind}, "text": s.Text}
	if s.Thread != "" {
		message["message_thread_id"], message["is_topic_message"] = number(s.Thread), true
	}
	maps.Copy(message, s.With)
	for i, file := range s.Files { // an album, with the caption on its last item
		tg.locked(func() { tg.files[file.Name] = file.Content })
		item := maps.Clone(message)
		delete(item, "text")
		described := object{"file_id": file.Name, "file_name": file.Name, "file_size": file.Size}
		if strings.HasSuffix(file.Name, ".png") {
			item["photo"] = []object{{"file_id": "thumbnail"}, described}
		} else {
			item["document"] = described
		}
		if len(s.Files) > 1 {
			item["media_group_id"] = "album " + s.Text
		}
		if i < len(s.Files)-1 {
			tg.push("message", item)
		} else {
			item["caption"], message = s.Text, item
		}
	}
	if s.Edit {
		tg.push("edited_message", message)
	} else {
		tg.push("message", message)
	}
	return room, s.Thread
}

func (tg *telegram) press(from string, m shown, value string) {
	tg.push("callback_query", object{
		"from": telegramUser(from), "data": value, "message": object{"message_id": number(m.ID), "chat": object{"id": number(m.Room)}},
	})
}

func (tg *telegram) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if name, isFile := strings.CutPrefix(r.URL.Path, "/file/bot"+telegramToken+"/documents/"); isFile {
		tg.download(w, r, name)
		return
	}
	if photo, _, err := r.FormFile("photo"); err == nil {
		content, _ := io.ReadAll(photo)
		tg.locked(func() { tg.pictures = append(tg.pictures, string(content)) })
	}
	raw, _ := io.ReadAll(r.Body)
	body := gjson.ParseBytes(raw)
	token, method, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/bot"), "/")
	if method == "getUpdates" {
		tg.longPoll(r, body)
	}
	tg.handle(w, r, method, func(w http.ResponseWriter, o outcome) {
		var result any
		status, description := http.StatusUnauthorized, "Unauthorized"
		switch {
		case o == throttled:
			status, description = http.StatusTooManyRequests, "Too Many Requests"
		case o == blocked:
			status, description = http.StatusForbidden, "Forbidden: bot was blocked by the user"
		case token == telegramToken:
			result, status, description = tg.answer(method, body)
		}
		if status == http.StatusOK {
			writeJSON(w, status, object{"ok": true, "result": result})
			return
		}
		writeJSON(w, status, object{
			"ok": false, "error_code": status, "description": description, "parameters": object{"retry_after": throttlePause.Seconds()},
		})
	})
}

// longPoll confirms what lies before the offset, and waits a little for more.
func (tg *telegram) longPoll(r *http.Request, body gjson.Result) {
	for range 1 + 2*body.Get("timeout").Int() {
		var ready, deaf bool
		tg.locked(func() {
			if deaf = tg.deaf && body.Get("offset").Int() > 0; !deaf {
				tg.updates = slices.DeleteFunc(tg.updates, func(u object) bool { return int64(u["update_id"].(int)) < body.Get("offset").Int() })
			}
			tg.unconfirmed = len(tg.updates)
			ready = tg.unconfirmed > 0
		})
		if deaf {
			<-r.Context().Done()
		}
		if ready || r.Context().Err() != nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (tg *telegram) answer(method string, body gjson.Result) (result any, status int, description string) {
	switch method {
	case "getMe":
		return object{"id": 7000, "is_bot": true, "username": "keep_bot"}, http.StatusOK, ""
	case "deleteWebhook":
		tg.webhook = false
	case "getUpdates":
		if tg.webhook {
			return nil, http.StatusConflict, "Conflict: can't use getUpdates method while webhook is active"
		}
		tg.handed += len(tg.updates)
		return tg.updates, http.StatusOK, ""
	case "sendMessage", "editMessageText", "deleteMessage":
		room, gap := body.Get("chat_id").String(), time.Second
		if strings.HasPrefix(room, "-") {
			gap = 3 * time.Second
		}
		if !tg.withinRate(room, gap) || !tg.withinRate("all chats", time.Second/30) {
			return nil, http.StatusTooManyRequests, "Too Many Requests"
		}
		id, fault := tg.write(method, room, body)
		if fault != "" {
			return nil, http.StatusBadRequest, "Bad Request: " + fault
		}
		return object{"message_id": number(id)}, http.StatusOK, ""
	case "getFile":
		return object{"file_path": "documents/" + body.Get("file_id").Str}, http.StatusOK, ""
	case "getChatMember":
		return object{"is_anonymous": body.Get("user_id").String() == anonymousAdmin}, http.StatusOK, ""
	case "answerCallbackQuery":
		tg.whispers = append(tg.whispers, body.Get("text").Str)
	case "sendChatAction", "sendPhoto":
	default:
		return nil, http.StatusNotFound, "Not Found"
	}
	return true, http.StatusOK, ""
}

func (tg *telegram) write(method, room string, body gjson.Result) (id, fault string) {
	m := &shown{Room: room, Thread: body.Get("message_thread_id").String(), Text: body.Get("text").Str, Body: body}
	m.Thumbs = harness.JSON{Result: body}.Strs("reply_markup.inline_keyboard.0.#.callback_data")
	if len(m.Thumbs) == 1 {
		m.Thumbs, m.Choices = nil, harness.JSON{Result: body}.Strs("reply_markup.inline_keyboard.#.0.callback_data")
	}
	if method != "deleteMessage" {
		if fault := tg.check(m); fault != "" {
			return "", fault
		}
	}
	i := tg.find(room, body.Get("message_id").String())
	switch {
	case method == "sendMessage":
		tg.serial++
		m.ID, tg.messages = fmt.Sprint(tg.serial), append(tg.messages, m)
	case i < 0:
		return "", "message to " + map[bool]string{true: "delete", false: "edit"}[method == "deleteMessage"] + " not found"
	case method == "deleteMessage":
		tg.messages = slices.Delete(tg.messages, i, i+1)
	case body.Get("[text,entities,reply_markup]").Raw == tg.messages[i].Body.Get("[text,entities,reply_markup]").Raw:
		return "", "message is not modified: specified new message content and reply markup are exactly the same"
	default:
		m.ID, m.Thread, tg.messages[i] = tg.messages[i].ID, tg.messages[i].Thread, m
	}
	return m.ID, ""
}

var telegramMention = regexp.MustCompile(`\B@\w`)

func (tg *telegram) check(m *shown) (fault string) {
	units := utf16.Encode([]rune(m.Text))
	switch {
	case strings.TrimSpace(m.Text) == "":
		return "message text is empty"
	case len(units) > tg.Limit:
		return "message is too long"
	case slices.ContainsFunc(slices.Concat(m.Thumbs, m.Choices), func(data string) bool { return len(data) > 64 }):
		return "BUTTON_DATA_INVALID"
	case m.Body.Get("entities.#").Int() > 100:
		tg.t.Error("formats past the hundredth would be dropped")
	}
	for _, e := range m.Body.Get("entities").Array() {
		from, to, url := int(e.Get("offset").Int()), int(e.Get("offset").Int()+e.Get("length").Int()), e.Get("url").Str
		switch kind := e.Get("type").Str; {
		case to <= from || to > len(units) || 0xdc00 <= units[from] && units[from] < 0xe000:
			return "can't parse entities"
		case strings.Contains(url, "//localhost"):
			return "entity URL '" + url + "' is invalid: Wrong HTTP URL"
		case strings.HasPrefix(url, "tg:") || kind == "text_mention":
			tg.t.Errorf("the bot mentioned someone: %s", e.Raw)
		case kind == "code" || kind == "pre":
			copy(units[from:to], slices.Repeat([]uint16{' '}, to-from))
		}
	}
	if telegramMention.MatchString(string(utf16.Decode(units))) {
		tg.t.Errorf("the bot mentioned someone: %s", m.Text)
	}
	return ""
}
