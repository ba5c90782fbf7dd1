package model

import (
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"
)

var pages = fstest.MapFS{
	"backups.md": {
		Data: []byte("# Backups\n\nKeep copies.\n\n## Restoring\n\nUnpack the archive.\n\n" +
			"```sh\n## not a heading\n```\n\n## Schedule\n\nNightly, 昨晚. See [chats](chats.md#deleting).\n"),
	},
	"chats.md": {
		Data: []byte("# Chats\n\n## Deleting\n\nA deleted chat is gone,\nbut a backup can restore it.\n\n" +
			"- One\n  item\n- Two\n"),
	},
}

func ask(question string, more ...Message) Request {
	messages := []Message{{Role: User, Text: "deleting"}, {Role: Assistant, Text: "…"}, {Role: User, Text: question}}
	return Request{Messages: append(messages, more...)}
}

func TestGuideQuotesTheBestSection(t *testing.T) {
	for question, want := range map[string]string{
		"How do I restore a backup?": "## Restoring\n\nUnpack the archive.\n\n" +
			"```sh\n## not a heading\n```\n\n---",
		"delete chats": "## Deleting\n\nA deleted chat is gone, but a backup can restore it.\n\n" +
			"- One item\n- Two",
		"SCHEDULE": "See chats.",
		"hello":    "Its pages are:\n\n- Backups\n- Chats",
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			answer, result, err := Complete(t.Context(), NewGuide(pages), ask(question))
			for _, part := range []string{want, "not a language model", "CHATKEEP_MODEL_URL"} {
				if !strings.Contains(answer, part) {
					t.Errorf("%q is missing from %q", part, answer)
				}
			}
			took := time.Since(start)
			if took < 5*time.Second || took > 7*time.Second || result.FinishReason != "stop" || err != nil {
				t.Errorf("took %s: %v, %v", took, result, err)
			}
		})
	}
}

func TestGuideCarriesOnFromAnywhere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		whole, _, _ := Complete(t.Context(), NewGuide(pages), ask("schedule"))
		for i := range whole + " " {
			rest, _, err := Complete(t.Context(), NewGuide(pages),
				ask("schedule", Message{Role: Assistant, Text: whole[:i]}))
			if rest != whole[i:] || err != nil {
				t.Fatalf("after %q came %q, %v", whole[:i], rest, err)
			}
		}
	})
}
