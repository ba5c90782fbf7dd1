package ingest_test

import (
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestATranscriptInWindows1252IsReadRight(t *testing.T) {
	s := newSite(t)
	lines := harness.JSONL(said(1, "user", "Bücher"), said(2, "assistant", "Ja"))
	s.writeRaw("garden", ada, strings.ReplaceAll(lines, "ü", "\xfc"))
	s.sync()
	harness.Equal(t, "the text", s.messages(s.chat("garden", ada)).Str("0.content"), "Bücher")
}

func TestAReportedChatGetsACleanTitle(t *testing.T) {
	s := newSite(t)
	const coloured = "\x1b[1;31mBuild\x1b[0m \x1b]8;;https://example.com\x1b\\failed\x1b]8;;\x1b\\"
	for key, events := range map[string][]event{
		"slack:coloured": {said(1, "user", coloured)},
		"slack:empty":    {said(1, "user", ""), said(2, "assistant", "Yes?"), said(3, "user", " \x1b[0m"), said(4, "user", "Build failed")},
	} {
		s.write("garden", key, events...)
		s.sync()
		harness.Equal(t, key, s.chat("garden", key).Str("title"), "Build failed")
	}
	harness.Equal(t, "the stored text", s.messages(s.chat("garden", "slack:coloured")).Str("0.content"), coloured)
}
