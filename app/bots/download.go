package bots

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/wait"
)

const fetchTries = 4

var (
	errTooLarge = &RefusedError{Reason: fmt.Sprintf("it is larger than %d MB", chat.MaxFileBytes>>20)}
	extension   = regexp.MustCompile(`\.\w{1,10}$`)
)

// fetch completes a message with what only the messenger has. What cannot be had moves to its
// Unreadable. The prompt is nil unless files are left, which it has stored. Call discard in the end.
func (w *worker) fetch(ctx context.Context, m *Message) (prompt *chat.Prompt, discard func(), err error) {
	discard = func() {}
	if m.InThread {
		w.fetchThreadStart(ctx, m)
	}
	folder, err := w.newTempFolder()
	if err != nil {
		return nil, discard, fmt.Errorf("make a folder for downloads: %w", err)
	}
	defer os.RemoveAll(folder)

	files := w.downloadAll(ctx, m, folder)
	if ctx.Err() != nil || len(files) == 0 {
		return nil, discard, ctx.Err()
	}
	prompt = &chat.Prompt{Files: files}
	discardUnused, err := w.prepare(m, prompt)
	if reason := refusalReason(err); reason != "" {
		m.Files, m.Unreadable = nil, append(m.Unreadable, "the files ("+reason+")")
		return nil, discard, nil
	}
	if err != nil {
		return nil, discard, err
	}
	return prompt, discardUnused, nil
}

// newTempFolder makes one inside the folder that PocketBase empties at every start.
func (w *worker) newTempFolder() (string, error) {
	parent := filepath.Join(w.app.DataDir(), core.LocalTempDirName)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "bot")
}

func (w *worker) fetchThreadStart(ctx context.Context, m *Message) {
	start, err := persist(ctx, func() (Message, error) { return w.messenger.ThreadStart(ctx, m.Place) })
	if err != nil {
		m.Unreadable = append(m.Unreadable, "the start of this thread ("+w.explain(err)+")")
		return
	}
	m.AddQuoted(Quote{Heading: "In reply to " + start.Name}, start.Content)
}

// downloadAll returns the message's files that a message in the web app could have too.
func (w *worker) downloadAll(ctx context.Context, m *Message, folder string) (files []*filesystem.File) {
	var kept []File
	for _, remote := range m.Files {
		file, reason := (*filesystem.File)(nil), fmt.Sprintf("a message can have at most %d files", chat.MaxFiles)
		if len(files) < chat.MaxFiles {
			file, reason = w.downloadChecked(ctx, remote, folder)
		}
		if reason != "" {
			m.Unreadable = append(m.Unreadable, fmt.Sprintf("“%.100s” (%s)", remote.Name, reason))
			continue
		}
		files, kept = append(files, file), append(kept, remote)
	}
	m.Files = kept
	return files
}

// downloadChecked returns a file, or why it cannot be attached.
func (w *worker) downloadChecked(ctx context.Context, remote File, folder string) (*filesystem.File, string) {
	file, err := persist(ctx, func() (*filesystem.File, error) { return w.download(ctx, remote, folder) })
	if err == nil {
		err = chat.CheckAttachments(file)
	}
	if err != nil {
		return nil, w.explain(err)
	}
	return file, ""
}

func (w *worker) download(ctx context.Context, remote File, folder string) (*filesystem.File, error) {
	if remote.Size > chat.MaxFileBytes {
		return nil, errTooLarge
	}
	body, err := w.messenger.Download(ctx, remote)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	local, err := os.CreateTemp(folder, "file*"+extension.FindString(remote.Name))
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(local, io.LimitReader(body, chat.MaxFileBytes+1))
	switch err := errors.Join(err, local.Close()); {
	case err != nil:
		return nil, err
	case size > chat.MaxFileBytes:
		return nil, errTooLarge
	case size == 0:
		return nil, &RefusedError{Reason: "it is empty"}
	}
	file, err := filesystem.NewFileFromPath(local.Name())
	if err != nil {
		return nil, err
	}
	file.OriginalName = fmt.Sprintf("%.255s", remote.Name)
	return file, nil
}

// persist tries a request a few times, unless it is refused.
func persist[T any](ctx context.Context, request func() (T, error)) (T, error) {
	pauses := newBackOff()
	for try := 1; ; try++ {
		result, err := request()
		if err == nil || isRefusal(err) || try == fetchTries || ctx.Err() != nil {
			return result, err
		}
		wait.Sleep(ctx, pauseAfter(err, pauses))
	}
}

// explain words an error for people in the chat. The cause of a fault is for the log alone.
func (w *worker) explain(err error) string {
	if refused, ok := errors.AsType[*RefusedError](err); ok {
		return settingsOf(w.bot).redact(refused)
	}
	if reason := refusalReason(err); reason != "" {
		return reason
	}
	w.warn("A bot cannot fetch part of a message", err)
	return "it could not be downloaded; please send it again"
}

// prepare stores a prompt's files ahead of its transaction, which also fixes its text.
func (w *worker) prepare(m *Message, prompt *chat.Prompt) (discardUnused func(), err error) {
	person, err := findPerson(w.app, w.service, m.Sender)
	if err == nil {
		m.Name = person.Name()
	}
	final := *m
	if command, argument := m.command(); command == "/new" {
		final.Text = argument
	}
	prompt.Content = final.prompt(m.Name)
	return w.chats.Prepare(access.Server, prompt)
}
