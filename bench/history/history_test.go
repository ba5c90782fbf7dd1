// Package history measures reading at 100,000 and 1,000,000 messages, side by side.
package history

import (
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/bench/measure"
	"github.com/chatkeep/chatkeep/tests/harness"
)

const (
	warmUp  = 20
	samples = 200

	searchTarget = 50 * time.Millisecond
	readTarget   = 15 * time.Millisecond
	growthTarget = 2.0
)

var sizes = [2]int{100_000, 1_000_000}

// site is a running server, with some of its users and a source of requests.
type site struct {
	writer
	admin   *harness.Client
	members []*harness.Client // the first has the long chat
	long    []string          // its messages, on all branches
	// shortChat belongs to the last of the members, who writes little.
	shortChat string
}

func open(b *testing.B, messages int) *site {
	server := seeded(b, messages)
	cacheFile(b, filepath.Join(server.Dir, "data.db"))
	server.Start()
	s := &site{writer: newWriter(2), admin: server.Owner()}
	for n := 0; n < users; n += users / 10 {
		s.members = append(s.members, server.SignIn("users", userEmail(n)))
	}
	s.shortChat = s.members[len(s.members)-1].List("sessions", "").OK().Str("items.0.id")
	rows, err := server.DB("data.db").Query("SELECT id FROM messages WHERE session = ?", longChat)
	check(b, err)
	defer rows.Close()
	for rows.Next() {
		var id string
		check(b, rows.Scan(&id))
		s.long = append(s.long, id)
	}
	check(b, rows.Err())
	return s
}

// cacheFile has the system hold a file in memory, as it does one that has just been seeded.
// Otherwise the figures would depend on how long ago that was.
func cacheFile(b *testing.B, path string) {
	file := measure.Must(os.Open(path))
	defer file.Close()
	_, err := io.Copy(io.Discard, file)
	check(b, err)
}

type request func(*site) (*harness.Client, string)

func member(path func(*site) string) request {
	return func(s *site) (*harness.Client, string) { return pick(s.Rand, s.members), "/api/chat/" + path(s) }
}

func admin(path func(*site) string) request {
	return func(s *site) (*harness.Client, string) { return s.admin, "/api/chat/" + path(s) + "&scope=all" }
}

func fixed(path string) func(*site) string { return func(*site) string { return path } }

func searching(route string, query func(*site) string) func(*site) string {
	return func(s *site) string { return route + "?q=" + url.QueryEscape(query(s)) }
}

func transcript(window ...string) request {
	return func(s *site) (*harness.Client, string) {
		path := "/api/chat/sessions/" + longChat + "/transcript"
		if len(window) > 0 {
			path += "?" + pick(s.Rand, window) + "=" + pick(s.Rand, s.long)
		}
		return s.members[0], path
	}
}

func messagesWhere(filter string) string {
	return harness.Records("messages") + "?sort=-created&filter=" + url.QueryEscape(filter)
}

func commonWord(s *site) string { return pick(s.Rand, vocabulary[:30]) }
func rareWord(s *site) string   { return pick(s.Rand, vocabulary[5000:]) }
func phrase(s *site) string     { return `"` + s.word() + " " + s.word() + `"` }

// typing is one to three words, cut off anywhere.
func typing(s *site) string {
	text := s.word()
	for range s.IntN(3) {
		text += " " + s.word()
	}
	return text[:1+s.IntN(len(text))]
}

func anySearch(s *site) (*harness.Client, string) {
	path := searching("search", pick(s.Rand, []func(*site) string{commonWord, rareWord, typing, phrase}))
	return pick(s.Rand, []request{member(path), admin(path)})(s)
}

func filter(s *site) string {
	return pick(s.Rand, []string{
		"agent=" + agentID(s.IntN(agents)), "channel=" + pick(s.Rand, channels), "archived=true", "internal=true",
		"rating=-1", "rating=1", "sentiment=negative", "resolved=false", "topic=" + s.topic(),
	})
}

var cases = []struct {
	name    string
	target  time.Duration
	request request
}{
	{"Search: a mix of the next eight", searchTarget, anySearch},
	{"Search own chats: common word", searchTarget, member(searching("search", commonWord))},
	{"Search own chats: rare word", searchTarget, member(searching("search", rareWord))},
	{"Search own chats: as you type", searchTarget, member(searching("search", typing))},
	{"Search own chats: phrase", searchTarget, member(searching("search", phrase))},
	{"Search all chats: common word", searchTarget, admin(searching("search", commonWord))},
	{"Search all chats: rare word", searchTarget, admin(searching("search", rareWord))},
	{"Search all chats: as you type", searchTarget, admin(searching("search", typing))},
	{"Search all chats: phrase", searchTarget, admin(searching("search", phrase))},
	{"Search the list of all chats", searchTarget, admin(searching("sessions", typing))},
	{"Boot", readTarget, member(fixed("boot"))},
	{"Boot with the long chat open", readTarget, func(s *site) (*harness.Client, string) { return s.members[0], "/api/chat/boot?session=" + longChat }},
	{"List own chats", readTarget, member(fixed("sessions"))},
	{"List all chats, pages 1 to 20", readTarget, admin(func(s *site) string { return fmt.Sprint("sessions?page=", 1+s.IntN(20)) })},
	{"List all chats, one filter", readTarget, admin(func(s *site) string { return "sessions?" + filter(s) })},
	{"List all chats, two filters", readTarget, admin(func(s *site) string { return "sessions?" + filter(s) + "&" + filter(s) })},
	{"One message, by the collection API", readTarget, func(s *site) (*harness.Client, string) {
		return s.members[0], harness.Records("messages") + "/" + pick(s.Rand, s.long)
	}},
	{"A chat's messages, by the collection API", readTarget, func(s *site) (*harness.Client, string) {
		return s.members[len(s.members)-1], messagesWhere(`session = "` + s.shortChat + `"`)
	}},
	{"The same, for an admin", readTarget, func(s *site) (*harness.Client, string) {
		return s.admin, messagesWhere(`session = "` + s.shortChat + `"`)
	}},
	{"Filter and count a light user's messages", searchTarget, func(s *site) (*harness.Client, string) {
		return s.members[len(s.members)-1], messagesWhere(`content ~ "` + commonWord(s) + `"`)
	}},
	{"Long chat: newest page", readTarget, transcript()},
	{"Long chat: before any message", readTarget, transcript("before")},
	{"Long chat: around or after any message", readTarget, transcript("around", "after")},
}

// BenchmarkReading asks the two servers in turn, so that both meet the same noise.
func BenchmarkReading(b *testing.B) {
	sites := []*site{open(b, sizes[0]), open(b, sizes[1])}
	measure.Table("Request, p95 in ms", "Target", "100,000", "1,000,000", "Growth", "")
	for _, c := range cases {
		var times [2][]time.Duration
		for n := range warmUp + samples {
			for i, s := range sites {
				client, path := c.request(s)
				start := time.Now()
				client.Get(path).OK()
				if n >= warmUp {
					times[i] = append(times[i], time.Since(start))
				}
			}
		}
		small, large := measure.Percentile(times[0], 95), measure.Percentile(times[1], 95)
		growth := float64(large) / float64(small)
		measure.Row("%s | %d | %.1f | %.1f | %.1f× | %s", c.name, c.target.Milliseconds(), measure.Milliseconds(small), measure.Milliseconds(large),
			growth, measure.Verdict(max(small, large) <= c.target && growth <= growthTarget))
	}
}
