package openai

import (
	"database/sql"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
)

// A program sends its whole conversation with every turn. So that it is stored once, each call keeps the digest
// of the messages that its reply answers. The next turn has those messages, and then that reply.

// with returns the digest of a history that goes on with these messages. It covers what a model is sent of them.
func (history digest) with(messages ...chat.Supplied) (digest, error) {
	for _, m := range messages {
		said := []string{string(history), m.Role, m.Content, m.CallID, strconv.Itoa(len(m.Calls))}
		if m.Role == chat.RoleUser {
			said = append(said, m.Name)
		}
		for _, call := range m.Calls {
			said = append(said, call.ID, call.Name, canonical(call.Arguments))
		}
		for _, file := range m.Files {
			content, err := contentOf(file)
			if err != nil {
				return "", fmt.Errorf("read the file %q: %w", file.OriginalName, err)
			}
			said = append(said, file.OriginalName, sumOf(content))
		}
		history = digestOf(said...)
	}
	return history, nil
}

// canonical is the same for arguments that a client has parsed and written again.
func canonical(arguments string) string {
	value := jsontext.Value(arguments)
	if value.Canonicalize(jsontext.CanonicalizeRawInts(false)) != nil {
		return arguments
	}
	return string(value)
}

func contentOf(file *filesystem.File) ([]byte, error) {
	if held, isInMemory := file.Reader.(*filesystem.BytesReader); isInMemory {
		return held.Bytes, nil
	}
	content, err := file.Reader.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(content)
}

// scopeOf keeps apart the conversations of different keys and end users, and those that are not to be stored.
func scopeOf(actor access.Actor, c Call) digest {
	return digestOf(actor.ID, actor.Key, c.Settings.User, strconv.FormatBool(c.Temporary))
}

// FindBranch looks for the last assistant message of a call among the caller's replies to the messages
// before it. If there is one, it returns its id, and how many of the call's messages are stored by that.
func (s *Service) FindBranch(actor access.Actor, c Call) (after string, matched int, err error) {
	last := len(c.Messages) - 1
	for last >= 0 && c.Messages[last].Role != chat.RoleAssistant {
		last--
	}
	if last < 1 {
		return "", 0, nil
	}
	history, err := digest("").with(c.Messages[:last]...)
	if err != nil {
		return "", 0, err
	}
	echoed := c.Messages[last]
	found, err := s.findReply(scopeOf(actor, c), history, echoed, c.Metadata)
	if err != nil || found == "" {
		return "", 0, err
	}
	calls, err := s.callsOf(found)
	isSame := func(a, b chat.SuppliedCall) bool {
		return a.ID == b.ID && a.Name == b.Name && canonical(a.Arguments) == canonical(b.Arguments)
	}
	if err != nil || !slices.EqualFunc(calls, echoed.Calls, isSame) {
		return "", 0, err
	}
	return found, last + 1, nil
}

// findReply returns "" if there is none. Many conversations may open with the same words. It then
// prefers a chat with the call's metadata, and a reply that no other turn has gone on from.
func (s *Service) findReply(scope, history digest, echoed chat.Supplied, metadata map[string]string) (string, error) {
	var firstCall string
	if len(echoed.Calls) > 0 {
		firstCall = echoed.Calls[0].ID
	}
	encoded, _ := json.Marshal(metadata) // strings always can be
	var found string
	err := s.app.DB().NewQuery(`
		SELECT m.id
		FROM (SELECT task AS reply, rowid AS n FROM openai_calls WHERE history = {:history} AND scope = {:scope}
				ORDER BY rowid DESC LIMIT 1000)
			CROSS JOIN messages m ON m.id = reply CROSS JOIN sessions s ON s.id = m.session
		WHERE m.content = {:content} AND {:call} = coalesce((
			SELECT 'call_' || id FROM tool_calls WHERE task = reply AND status = 'delegated' ORDER BY position), '')
		ORDER BY s.metadata IS {:metadata} DESC,
			EXISTS (SELECT 1 FROM messages WHERE session = m.session AND parent = m.id), n DESC
		LIMIT 1`).
		Bind(dbx.Params{
			"history": history, "scope": scope, "content": echoed.Content, "call": firstCall,
			"metadata": string(encoded),
		}).Row(&found)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return found, problem.Wrap(err, "look for the conversation's last reply")
}

// callsOf returns a reply's calls of the caller's functions, as the caller sends them back.
func (s *Service) callsOf(reply string) ([]chat.SuppliedCall, error) {
	delegated, err := s.chats.DelegatedCalls(reply)
	var calls []chat.SuppliedCall
	for _, call := range delegated {
		calls = append(calls, chat.SuppliedCall{
			ID: call.CallerID(), Name: call.Name(), Arguments: call.WrittenArguments(),
		})
	}
	return calls, err
}

// inherit returns the digest of the history that a call goes on from, and what of the call is to expire.
func (s *Service) inherit(c Call) (history digest, expires string, err error) {
	if c.After == "" {
		return "", expiryOf(c, expiresWithChat), nil
	}
	var content string
	err = s.app.DB().NewQuery(`
		SELECT history, expires, content FROM openai_calls CROSS JOIN messages ON id = openai_calls.task
		WHERE openai_calls.task = {:id}`).Bind(dbx.Params{"id": c.After}).Row(&history, &expires, &content)
	switch {
	case errors.Is(err, sql.ErrNoRows): // it is unfinished, say, so no whole history will match
		return digestOf(c.After), expiryOf(c, expiresAlone), nil
	case err != nil:
		return "", "", problem.Wrap(err, "read the call to go on from")
	case expires == expiresWithChat && !c.Temporary:
		return "", "", problem.Invalid("store", "the reply to go on from is not stored, so this one cannot be")
	case expires != expiresWithChat:
		expires = expiryOf(c, expiresAlone)
	}
	calls, err := s.callsOf(c.After)
	if err != nil {
		return "", "", err
	}
	history, err = history.with(chat.Supplied{Role: chat.RoleAssistant, Content: content, Calls: calls})
	return history, expires, err
}
