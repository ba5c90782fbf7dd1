package reply

import "testing"

func TestARejoinedCallAddsOnlyWhatFollowsTheSavedText(t *testing.T) {
	w := &replyWriter{savedText: "one tw"}
	if got := w.skipSaved("one", &w.savedText) + w.skipSaved(" two", &w.savedText); got != "o" || w.isBehind() {
		t.Errorf("got %q, with %q still to come", got, w.savedText)
	}

	w = &replyWriter{savedText: "one two"}
	got := w.skipSaved("one, two", &w.savedText) + w.skipSaved("one two three", &w.savedText)
	if got != "" || !w.differs {
		t.Errorf("a call that differs from the journal added %q", got)
	}
}
