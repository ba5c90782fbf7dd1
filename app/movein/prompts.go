package movein

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/movein/webui"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/prompt"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	// maxCommand leaves room for a suffix.
	maxCommand     = 45
	maxPromptTitle = 200
	maxPromptText  = 100_000
)

var notInCommand = regexp.MustCompile(`[^\p{L}\p{M}\p{N}_-]+`)

func (m *move) movePrompts(ctx context.Context) error {
	admin, err := m.firstAdmin()
	if err != nil {
		return err
	}
	for _, p := range m.team.Prompts {
		if err := cmp.Or(ctx.Err(), m.movePrompt(p, admin)); err != nil {
			return err
		}
	}
	return nil
}

// firstAdmin returns who takes over what a member had shared, which only an admin can do here.
// That is Open WebUI's oldest admin, or else this server's owner, or nil.
func (m *move) firstAdmin() (*person, error) {
	for _, user := range m.team.Users {
		if p := m.people[user.ID]; p != nil && p.IsAdmin() && user.Admin && !user.Blocked {
			return p, nil
		}
	}
	owner, err := records.First[access.User](m.app, dbx.HashExp{"role": access.Owner}, "rowid")
	if err != nil {
		return nil, problem.IgnoreNotFound(err)
	}
	return &person{Actor: owner.Actor(), email: owner.Email()}, nil
}

func (m *move) movePrompt(p webui.Prompt, admin *person) error {
	key, count, name := keyOf("prompt", p.Author, p.ID), &m.report.Prompts, "/"+p.ID
	author, isShared := m.people[p.Author], !p.SharedWith.IsEmpty()
	owner := author
	if isShared && (author == nil || !author.IsAdmin()) {
		owner = cmp.Or(admin, author)
	}
	id, known, err := m.earlier(prompt.Prompts, key)
	text := webui.PromptText(p.Content)
	var reason string
	switch {
	case err != nil:
		return err
	case known:
		m.report.countEarlier(count, "prompts", id)
		return nil
	case p.Disabled:
		reason = "it is turned off"
	case owner == nil:
		reason = "its author has no account here"
	case records.Trim(text) == "" || utf8.RuneCountInString(text) > maxPromptText:
		reason = "it has no text, or more than 100,000 characters"
	}
	if reason != "" {
		m.report.skip(count, "prompt", name, reason)
		return nil
	}

	saved, err := m.newPrompt(p, owner, key)
	if err == nil {
		saved.SetContent(text)
		_, err = m.add(key, func(tx core.App) (string, error) { return save(tx, saved) })
	}
	if err != nil {
		return m.report.skipRefused(count, "prompt", name, err)
	}
	count.Added++
	switch {
	case isShared && !owner.IsAdmin():
		m.report.note("only admins share prompts, so %.200q is now its author's alone", name)
	case owner != author:
		m.report.note("only admins share prompts, so %.200q now belongs to %q", name, owner.email)
	}
	if saved.Command() != strings.ToLower(p.ID) {
		m.report.note("the prompt %.200q arrives as %q", name, "/"+saved.Command())
	}
	return nil
}

func (m *move) newPrompt(p webui.Prompt, owner *person, key string) (*prompt.Prompt, error) {
	saved, err := records.New[prompt.Prompt](m.app)
	if err != nil {
		return nil, err
	}
	command, err := m.freeCommand(owner.ID, p.ID)
	if err != nil {
		return nil, err
	}
	saved.SetCommand(command)
	saved.SetOwner(owner.ID)
	saved.SetTitle(clip(p.Title, maxPromptTitle))
	if !owner.IsAdmin() || p.SharedWith.IsEmpty() {
		return saved, nil
	}
	if p.SharedWith.Everyone {
		saved.SetEveryone(true)
		return saved, nil
	}
	groups, err := m.groupsFor(p.SharedWith.With(p.Author), key, "/"+command)
	saved.SetGroups(groups)
	return saved, err
}

func (m *move) freeCommand(owner, wanted string) (string, error) {
	stem := cmp.Or(clip(notInCommand.ReplaceAllString(strings.ToLower(wanted), "-"), maxCommand), "prompt")
	commands := func(n int) string {
		if n == 1 {
			return stem
		}
		return fmt.Sprint(stem, "-", n)
	}
	return m.freeName(owner, commands, func(command string) (bool, error) {
		return records.Exists(m.app, `SELECT 1 FROM prompts WHERE owner = ? AND command = ?`, owner, command)
	})
}
