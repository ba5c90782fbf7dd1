package ingest_test

import (
	"os"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestArchivingTakesRatingsAndInsightsAlong(t *testing.T) {
	s := newSite(t)
	agent := s.reporter("garden")
	s.write("garden", ada, turns(1, 4)...)
	s.sync()
	signal(agent, turns(5, 8)...) // the last two are of the next conversation
	before := s.chat("garden", ada)
	s.Superuser().Update("sessions", before.Str("id"), fields{"summary": "The first conversation"}).OK()
	rate := func(message string) string {
		return s.admin.Create("feedback", fields{"message": s.messages(before).Str(message + ".id"), "rating": 1}).OK().Str("id")
	}
	oldRating, newRating := rate("1"), rate("7")

	s.write("garden", adaThen, turns(1, 6)...)
	s.write("garden", ada, turns(7, 7)...)
	s.sync()
	signal(agent, turns(1, 8)...)

	archive, live := s.expect("garden", adaThen, "e1 e2 e3 e4 e5 e6"), s.expect("garden", ada, "e7 e8")
	harness.Equal(t, "the archive", archive.Strs("[id,archived,summary,preview,externalUser]"), []string{before.Str("id"), "true", "The first conversation", "turn 6", "ada"})
	harness.Equal(t, "the live chat", live.Strs("[archived,summary,title]"), []string{"false", "", "turn 7"})
	harness.Equal(t, "where a moved message is found", s.admin.Get(`/api/chat/search?scope=all&q="turn+8"`).OK().Strs("items.#.session"), []string{live.Str("id")})
	harness.Equal(t, "the old rating's chat", s.admin.View("feedback", oldRating).OK().Str("session"), archive.Str("id"))
	harness.Equal(t, "the new rating's chat", s.admin.View("feedback", newRating).OK().Str("session"), live.Str("id"))
}

func TestAnArchiveBesideItsOriginalIsOneChat(t *testing.T) {
	s := newSite(t)
	s.write("garden", ada, turns(1, 4)...)
	s.write("garden", adaThen, turns(1, 4)...)
	s.sync()
	s.expect("garden", adaThen, "e1 e2 e3 e4")
	harness.Equal(t, "chats", len(s.chats("garden")), 1)
}

func TestAnUnrelatedArchiveLeavesTheLiveChatAlone(t *testing.T) {
	s := newSite(t)
	s.write("garden", ada, turns(5, 6)...)
	s.sync()
	before := s.chat("garden", ada)
	s.write("garden", adaThen, turns(1, 2)...)
	s.sync()
	harness.Equal(t, "the live chat", s.expect("garden", ada, "e5 e6").Str("id"), before.Str("id"))
	s.expect("garden", adaThen, "e1 e2")
}

func TestAnArchiveThatIsReadAfterItsSuccessor(t *testing.T) {
	s := newSite(t)
	for _, events := range [][]event{turns(1, 2), turns(5, 6)} {
		s.write("garden", ada, events...)
		s.sync()
	}
	s.write("garden", adaThen, turns(1, 4)...)
	s.sync()
	s.expect("garden", adaThen, "e1 e2 e3 e4")
	s.expect("garden", ada, "e5 e6")
}

func TestADeletedChatStaysDeleted(t *testing.T) {
	s := newSite(t)
	agent := s.reporter("garden")
	signal(agent, turns(3, 4)...) // its first two events are never stored
	s.admin.Delete("sessions", s.chat("garden", ada).Str("id")).OK()
	s.Kill()
	s.Start()

	gone := func(after string) {
		s.sync()
		signal(agent, turns(1, 4)...)
		harness.Equal(t, "chats after "+after, len(s.chats("garden")), 0)
	}
	s.write("garden", ada, turns(1, 4)...)
	gone("a sync")
	s.write("garden", ada, compacted("s1", turns(3, 4))...)
	gone("a compaction")
	s.must(os.Rename(s.path("garden", ada), s.path("garden", adaThen)))
	gone("archiving")

	s.write("garden", ada, turns(5, 6)...)
	s.sync()
	s.admin.Delete("sessions", s.expect("garden", ada, "e5 e6").Str("id")).OK()
	s.write("garden", ada, turns(5, 8)...)
	s.sync()
	s.expect("garden", ada, "e7 e8")
}

func TestAChatDeletedWhileItIsSyncedStaysDeleted(t *testing.T) {
	s := newSite(t)
	s.startLongSync(3000)
	s.admin.Delete("sessions", s.chat("garden", ada).Str("id")).OK()
	s.sync()
	s.write("garden", ada, turns(1, 3001)...)
	s.sync()
	s.expect("garden", ada, "e3001")
}

func TestAChatDeletedAheadOfItsTranscriptStaysDeleted(t *testing.T) {
	s := newSite(t)
	signal(s.reporter("garden"), turns(3, 3)...)
	s.admin.Delete("sessions", s.chat("garden", ada).Str("id")).OK()
	for _, last := range []int{2, 4} { // only the second version shows what went with the chat
		s.write("garden", ada, turns(1, last)...)
		s.sync()
	}
	s.expect("garden", ada, "e4")
}

func TestADeletedMessageStaysDeleted(t *testing.T) {
	s := newSite(t)
	s.write("garden", ada, turns(1, 3)...)
	s.sync()
	s.Superuser().Delete("messages", s.messages(s.chat("garden", ada)).Str("1.id")).OK()
	s.write("garden", ada, turns(1, 4)...)
	s.sync()
	s.expect("garden", ada, "e1 e3 e4")
}

func TestADeletedAgentStaysDeleted(t *testing.T) {
	s := newSite(t)
	s.write("garden", ada, turns(1, 2)...)
	s.sync()
	s.admin.Delete("agents", s.chat("garden", ada).Str("agent")).OK()
	s.write("garden", ada, turns(1, 2)...)
	s.sync()
	harness.Equal(t, "chats", s.admin.List("sessions", "").Num("totalItems"), 0)
	harness.Equal(t, "agents", s.admin.List("agents", "slug = 'garden'").Num("totalItems"), 0)
}

func TestAnAgentNamedGuideOutlivesTheBuiltInOne(t *testing.T) {
	s := newSite(t)
	s.write("guide", ada, turns(1, 2)...)
	s.sync()
	provider := s.admin.Create("providers", fields{"name": "Local", "url": s.URL}).OK()
	s.admin.Create("agents", fields{"name": "Real", "provider": provider.Str("id"), "model": "m"}).OK()
	s.expect("guide", ada, "e1 e2")
}
