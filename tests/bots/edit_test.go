package bots

import "testing"

func TestAnEditedMessageGetsOneNote(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		w.expect(said{From: ann, Text: "Helo"}, "Helo")
		w.expect(said{From: ann, Text: "Hello", Edit: true}, "I do not follow edits")
		w.expectSilence(said{From: ann, Text: "Hello!", Edit: true})
	})
}
