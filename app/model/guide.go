package model

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	guideOpening = "I am Chatkeep's built-in guide, not a language model: I can only quote the manual."
	guideClosing = "**To chat with a real model**, an admin adds a provider and an agent under Admin → Models, " +
		"or starts Chatkeep like this:\n\n" +
		"```sh\nCHATKEEP_MODEL_URL=http://localhost:11434/v1 CHATKEEP_MODEL=llama3.2 chatkeep\n```\n\n" +
		"Until then, reload the page or kill the server while I am answering. The reply will carry on."

	// guideDuration leaves time to try a reload or a kill in mid-reply.
	guideDuration = 6 * time.Second
)

type guide struct {
	manual func() (manual, error)
}

// NewGuide returns a stand-in for a model, which answers with the best-matching
// section of the Markdown pages in pages. The same question gets the same answer.
func NewGuide(pages fs.FS) Model {
	return guide{manual: sync.OnceValues(func() (manual, error) { return readManual(pages) })}
}

func (guide) List(context.Context) ([]Info, error) { return []Info{{ID: "guide"}}, nil }

func (guide) ContextSize(context.Context, Request) int { return 0 }

func (guide) TakesPrefill(context.Context, Request) bool { return true }

func (g guide) Stream(ctx context.Context, req Request, emit func(Delta)) (Result, error) {
	m, err := g.manual()
	if err != nil {
		return Result{}, &Error{Fault: Refused, Message: fmt.Sprintf("The guide cannot read the manual: %v", err)}
	}
	answer := guideAnswer(m, lastQuestion(req.Messages))
	pace := time.NewTicker(guideDuration / time.Duration(strings.Count(answer, " ")))
	defer pace.Stop()

	if n := len(req.Messages); n > 0 && req.Messages[n-1].Role == Assistant {
		rest, same := strings.CutPrefix(answer, req.Messages[n-1].Text)
		answer = rest
		if !same { // an upgrade has changed the manual
			answer = "\n\n" + rest
		}
	}
	for word := range strings.SplitAfterSeq(answer, " ") {
		select {
		case <-ctx.Done():
			return Result{}, ctx.Err()
		case <-pace.C:
		}
		if word != "" {
			emit(Delta{Text: word})
		}
	}
	return Result{FinishReason: "stop"}, nil
}

func guideAnswer(m manual, question string) string {
	found, ok := m.find(question)
	if !ok {
		return fmt.Sprintf("%s Nothing in it matches that. Its pages are:\n\n- %s\n\n%s",
			guideOpening, strings.Join(m.titles, "\n- "), guideClosing)
	}
	return fmt.Sprintf("%s This is the closest part, from `docs/%s`.\n\n## %s\n\n%s\n\n---\n\n%s",
		guideOpening, found.page, found.heading, found.body, guideClosing)
}

func lastQuestion(messages []Message) string {
	for _, m := range slices.Backward(messages) {
		if m.Role == User {
			return m.Text
		}
	}
	return ""
}
