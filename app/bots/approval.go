package bots

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/bots/richtext"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
)

// A button of a request for approval has one of these, a colon, and the id of the call.
const allow, allowInChat, deny = "allow", "always", "deny"

// maxArguments is how many characters of a call's arguments are shown, in up to five messages.
const maxArguments = 12_000

// What the person who pressed a button is told.
const (
	Decided     = "Your decision is saved."
	NotYours    = "Only the person who asked can decide this."
	tooLate     = "This has been decided already."
	ratingSaved = "Thanks for the feedback."
	ratingLost  = "This rating was not saved."
)

// needsMessage reports whether a call gets a message of its own: it asks, or it has to warn.
func needsMessage(call *chat.ToolCall) bool {
	return call.Status() == chat.CallPending || call.Status() == chat.CallUnknown
}

func toolName(call *chat.ToolCall) string { return call.Server() + "/" + call.Name() }

// describeCall shows a call and how it stands. Nothing in it is read as markup.
func describeCall(call *chat.ToolCall) richtext.Text {
	arguments, hidden := visibleArguments(string(call.Arguments()))
	text := richtext.Text{
		{Text: "Tool: "},
		{Style: richtext.Code, Text: toolName(call)},
		{Text: "\n"},
		{Style: richtext.Pre, Text: arguments},
	}
	if hidden > 0 {
		text = text.WithNote(fmt.Sprintf("%d more characters are not shown here. Chatkeep has them all.", hidden))
	}
	return text.WithNote(callState(call))
}

// visibleArguments indents the arguments, and spells out the characters that could hide or reorder others.
func visibleArguments(arguments string) (shown string, hidden int) {
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(arguments), "", "  ") == nil {
		arguments = indented.String()
	}
	var text strings.Builder
	for _, r := range arguments {
		isBlank := unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
		if r == '\n' || unicode.IsGraphic(r) && !isBlank {
			text.WriteRune(r)
		} else {
			fmt.Fprintf(&text, `\u%04x`, r)
		}
	}
	if text.Len() == 0 {
		return "{}", 0
	}
	return fmt.Sprintf("%.*s", maxArguments, text.String()), max(utf8.RuneCountInString(text.String())-maxArguments, 0)
}

func callState(call *chat.ToolCall) string {
	reason := fmt.Sprintf("%.300s", call.Failure())
	switch call.Status() {
	case chat.CallPending:
		return strings.TrimSpace(call.Warning() + " May I run this?")
	case chat.CallDenied:
		return strings.TrimSpace("Denied. " + reason)
	case chat.CallDone:
		return "Allowed, and done."
	case chat.CallFailed:
		return strings.TrimSpace("Allowed, but it failed. " + reason)
	case chat.CallUnknown:
		return cmp.Or(reason, "It may or may not have run.") + " Check before you ask for it again."
	default:
		return "Allowed."
	}
}

func choices(call *chat.ToolCall) []Choice {
	if call.Status() != chat.CallPending {
		return nil
	}
	return []Choice{
		{"Allow", allow + ":" + call.Id},
		{"Allow in this chat", allowInChat + ":" + call.Id},
		{"Deny", deny + ":" + call.Id},
	}
}

// Press takes the press of a button with this value, and returns what to tell the person.
func (in *Inbox) Press(update Update, value string) (answer string, err error) {
	choice, call, _ := strings.Cut(value, ":")
	if choice == allow || choice == allowInChat || choice == deny {
		return in.decide(update, call, chat.Decision{Approve: choice != deny, Remember: choice == allowInChat})
	}
	counted, err := in.rate(update, value)
	if counted {
		return ratingSaved, err
	}
	return ratingLost, err
}

// decide needs no key against repeats: the first decision on a call stands.
func (in *Inbox) decide(update Update, call string, decision chat.Decision) (answer string, err error) {
	w := in.worker
	// A client can send any value, so the call must be one that is asked in this room.
	var asker string
	err = w.app.DB().NewQuery(`SELECT sender FROM tool_calls JOIN bot_deliveries USING (task)
		WHERE tool_calls.id = {:call} AND status = 'pending' AND bot = {:bot} AND room = {:room}`).
		Bind(dbx.Params{"call": call, "bot": w.bot.Id, "room": update.Place.Room}).Row(&asker)
	if err != nil {
		return tooLate, problem.Wrap(ignoreNoRows(err), "read who asked")
	}
	person, err := findPerson(w.app, w.service, update.Sender)
	if err != nil || asker != update.Sender || !person.isAdmitted() {
		return NotYours, problem.IgnoreNotFound(err)
	}
	decision.By = cmp.Or(person.User(), w.service+":"+update.Sender)
	_, err = w.chats.Decide(access.Server, call, decision)
	if errors.Is(err, chat.ErrDecided) || errors.Is(err, problem.ErrNotFound) {
		return tooLate, nil
	}
	return Decided, problem.Wrap(err, "store the decision")
}
