package replies

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
	"uuid"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/chatkeep/chatkeep/bench/measure"
	"github.com/chatkeep/chatkeep/tests/harness"
)

// page does what the web app of Open WebUI 0.12.4 does for one new chat, as routes/+layout.svelte and
// Chat.svelte have it; its source maps hold both. It does not fetch pictures or the sidebar's lists,
// since no contestant is asked for those.
type page struct {
	user   *harness.Client
	socket *socket
	// model is the entry of /api/models, which the page sends back.
	model jsontext.Value
	// The page makes up the ids of both messages, and the server that of the chat.
	promptID, replyID, chatID string
}

// openPage connects a user's page until ctx ends.
func openPage(ctx context.Context, url string, user *harness.Client, model jsontext.Value) (*page, error) {
	auth := harness.Fields{"token": strings.TrimPrefix(user.Token, "Bearer ")}
	socket, err := dialSocket(ctx, url+"/ws/socket.io/", auth)
	if err != nil {
		return nil, err
	}
	// The page does not wait for this answer, but a person takes longer to type.
	if err := socket.ask(ctx, "user-join", harness.Fields{"auth": auth}); err != nil {
		return nil, err
	}
	if event := <-socket.events; event.name != acknowledged {
		return nil, errors.New("user-join was not acknowledged")
	}
	go repeat(ctx, 30*time.Second, func() error { return socket.emit(ctx, "heartbeat", harness.Fields{}) })
	return &page{
		user: user, socket: socket, model: model, promptID: uuid.NewV4().String(), replyID: uuid.NewV4().String(),
	}, nil
}

func repeat(ctx context.Context, every time.Duration, action func() error) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(every):
			if action() != nil {
				return
			}
		}
	}
}

// talk sends a prompt, and writes the reply to out in the form of Chatkeep's streams.
func (p *page) talk(ctx context.Context, prompt string, out io.Writer) error {
	var requests errgroup.Group
	following, stop := context.WithCancel(ctx)
	defer stop()
	requests.Go(func() error {
		err := p.send(ctx, prompt)
		if err != nil {
			stop()
		}
		return err
	})
	err := p.follow(following, out, func() {
		requests.Go(func() error {
			_, err := p.readChat(ctx)
			return err
		})
	})
	if err := errors.Join(err, requests.Wait()); err != nil {
		return err
	}
	_, err = io.WriteString(out, doneLine)
	return err
}

// send is the one request that makes the chat, stores both messages and starts the reply.
func (p *page) send(ctx context.Context, prompt string) error {
	waiting, answered := context.WithCancel(ctx)
	defer answered()
	go repeat(waiting, time.Second, func() error {
		return p.socket.emit(ctx, "usage", harness.Fields{"action": "chat", "model": "scripted", "chat_id": ""})
	})

	type fields = harness.Fields
	sent, name := time.Now(), p.user.Email
	_, err := p.call(ctx, http.MethodPost, "/api/chat/completions", fields{
		"stream": true, "model": "scripted", "model_item": p.model, "params": fields{"model_controls": fields{}},
		"tool_ids": []string{}, "tool_servers": []string{}, "chat_variables": fields{},
		"features": fields{
			"voice": false, "image_generation": false, "code_interpreter": false, "web_search": false, "memory": true,
		},
		"variables": fields{
			"{{USER_NAME}}": name, "{{USER_EMAIL}}": p.user.Email, "{{USER_LOCATION}}": "Unknown",
			"{{CURRENT_DATETIME}}": sent.Format(time.DateTime), "{{CURRENT_DATE}}": sent.Format(time.DateOnly),
			"{{CURRENT_TIME}}": sent.Format(time.TimeOnly), "{{CURRENT_WEEKDAY}}": sent.Weekday().String(),
			"{{CURRENT_TIMEZONE}}": "UTC", "{{USER_LANGUAGE}}": "en-US",
		},
		"session_id": p.socket.id, "id": p.replyID, "parent_id": nil,
		"message_ids": []fields{{"model_id": "scripted", "message_id": p.replyID, "modelIdx": 0}},
		"user_message": fields{
			"id": p.promptID, "parentId": nil, "childrenIds": []string{p.replyID}, "role": "user", "content": prompt,
			"user": fields{"id": p.user.ID, "name": name}, "user_id": p.user.ID,
			"timestamp": sent.Unix(), "models": []string{"scripted"},
		},
		// Each would be a further call to the model. A user switches them off in the page's settings.
		"background_tasks": fields{"title_generation": false, "tags_generation": false, "follow_up_generation": false},
	})
	return err
}

// follow passes on the reply's text until the server calls the chat inactive. The page joins
// the chat's room at the first event that names the chat, and reads the chat when it has joined.
func (p *page) follow(ctx context.Context, out io.Writer, joined func()) error {
	for {
		event, err := p.nextEvent(ctx)
		if err != nil {
			return err
		}
		if event.name == acknowledged {
			joined()
		}
		message := event.data.Get("message_id").Str
		if event.data.Get("shared").Bool() || (message != p.promptID && message != p.replyID) {
			continue
		}
		if p.chatID == "" {
			p.chatID = event.data.Get("chat_id").Str
			if err := p.socket.ask(ctx, "events:chat", p.chatEvent("join")); err != nil {
				return err
			}
		}
		switch kind, data := event.data.Get("data.type").Str, event.data.Get("data.data"); {
		case data.Get("error").Exists():
			return fmt.Errorf("the page shows the error %s", data.Get("error").Raw)
		case kind == "response:completion" && data.Get("type").Str == "response.output_text.delta":
			if _, err := io.WriteString(out, textLine(data.Get("delta").Str)); err != nil {
				return err
			}
		case kind == "chat:active" && !data.Get("active").Bool():
			return p.socket.emit(ctx, "events:chat", p.chatEvent("last_read_at"))
		}
	}
}

func (p *page) nextEvent(ctx context.Context) (socketEvent, error) {
	select {
	case <-ctx.Done():
		return socketEvent{}, ctx.Err()
	case event, open := <-p.socket.events:
		if !open {
			return event, fmt.Errorf("the socket was closed: %w", p.socket.err)
		}
		return event, nil
	}
}

func (p *page) chatEvent(kind string) harness.Fields {
	return harness.Fields{"chat_id": p.chatID, "data": harness.Fields{"type": kind}}
}

func (p *page) readChat(ctx context.Context) (gjson.Result, error) {
	return p.call(ctx, http.MethodGet, "/api/v1/chats/"+p.chatID, nil)
}

// reload returns what the page has of the reply once it has connected again. It asks for the
// chat's tasks, and if there is none, reads the chat and takes the reply to be over.
func (p *page) reload(ctx context.Context) (text string, err error) {
	tasks, err := p.call(ctx, http.MethodGet, "/api/tasks/chat/"+p.chatID, nil)
	if err != nil {
		return "", err
	}
	if tasks.Get("task_ids.#").Int() > 0 {
		return "", errStillWriting
	}
	chat, err := p.readChat(ctx)
	reply := chat.Get("chat.history.messages." + p.replyID)
	if text := reply.Get(`output.#(type=="message").content.0.text`); text.Exists() {
		return text.Str, err
	}
	return reply.Get("content").Str, err
}

var errStillWriting = errors.New("the reply is still being written, and the benchmark does not follow it")

func (p *page) call(ctx context.Context, method, path string, body any) (gjson.Result, error) {
	answer, err := fetch(p.user.Request(ctx, method, path, body))
	if err != nil {
		return gjson.Result{}, err
	}
	defer answer.Close()
	data, err := io.ReadAll(answer)
	return gjson.ParseBytes(data), err
}

const doneLine = `data: {"type":"done"}` + "\n"

func textLine(text string) string {
	return `data: {"text":` + string(measure.Must(jsontext.AppendQuote(nil, text))) + "}\n"
}
