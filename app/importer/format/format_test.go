package format

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"
)

// A sample is an entry of an export, and the outline of the chat that it must give.
type sample struct{ name, entry, want string }

// outline shows a message a line: key<parent, role, text, and what else it has. A * marks the head.
func outline(c Chat) string {
	var lines []string
	for _, m := range c.Messages {
		line := fmt.Sprintf("%s<%s %s %q", m.Key, m.Parent, m.Role, m.Content)
		if m.Reasoning != "" {
			line += fmt.Sprintf(" thought %q", m.Reasoning)
		}
		for _, s := range m.Sources {
			line += fmt.Sprintf(" <%s>", strings.TrimSpace(s.Label()+" "+s.URL+" "+s.Text))
		}
		for _, file := range m.Files {
			if line += " " + file.Name; file.Open != nil {
				r, _ := file.Open()
				data, _ := io.ReadAll(r)
				line += fmt.Sprintf("=%q", data)
			}
		}
		if ending := strings.TrimSpace(m.Status + " " + m.Error + m.FinishReason); ending != "" {
			line += " (" + ending + ")"
		}
		if m.Key == c.Head {
			line += " *"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func check(t *testing.T, samples []sample, assets ...File) {
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			c, err := Read(s.entry, NewAssets(assets))
			got := outline(c)
			if err != nil {
				got = "error: " + err.Error()
			}
			if want := strings.TrimSpace(strings.ReplaceAll(s.want, "\t", "")); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func read(t *testing.T, entry string) Chat {
	t.Helper()
	c, err := Read(entry, NewAssets(nil))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestDates(t *testing.T) {
	want := time.Date(2024, 5, 1, 17, 37, 11, 250e6, time.UTC)
	for _, raw := range []string{
		`1714585031.25`, `1714585031250`, `1714585031250000`, `"1714585031.25"`,
		`"2024-05-01T17:37:11.250000Z"`, `"2024-05-01T19:37:11.25+02:00"`, `"2024-05-01 17:37:11.25"`,
	} {
		if got := moment(gjson.Parse(raw)); !got.Equal(want) {
			t.Errorf("%s is %v", raw, got)
		}
	}
	for _, raw := range []string{`null`, `0`, `-5`, `1e300`, `"soon"`, `"NaN"`, `{}`, `"0001-01-01T00:00:00Z"`} {
		if got := moment(gjson.Parse(raw)); !got.IsZero() {
			t.Errorf("%s is %v", raw, got)
		}
	}
}

func TestBrokenEntriesNameTheCause(t *testing.T) {
	check(t, []sample{
		{"junk", `{}`, "error: " + ErrNoChat.Error()},
		{"null", `null`, "error: " + ErrNoChat.Error()},
		{"syntax", `{"mapping": {"a": tru}}`, `error: its JSON is broken 21 bytes in: invalid character '}' in literal true (expecting 'e')`},
		{"Latin-1", "{\"mapping\": {}, \"title\": \"caf\xe9\"}", "error: its text is not UTF-8; import the file as it was downloaded, or save it as UTF-8"},
		{"no senders", `{"chat_messages": [{"text": "Hi"}]}`, "error: none of its messages is marked as the user's or the assistant's"},
		{"too many", `{"chat_messages": [` + strings.Repeat("{},", maxMessages) + `{}]}`, "error: it has more than 100000 messages"},
		{"from the future", `{"format": "chatkeep", "version": 2}`, "error: it was exported by a newer Chatkeep (format version 2); upgrade this one"},
		{
			"a wrong value", `{"format": "chatkeep", "session": {}, "messages": [{}, {"sentAt": 3}]}`,
			"error: the value of messages/1/sentAt is not of the kind that Chatkeep writes",
		},
	})
}

func TestAChatWithoutAnIDIsKnownByItsOpening(t *testing.T) {
	key := func(messages string) string { return read(t, `{"models": [], "messages": [`+messages+`]}`).Key }
	hello, reply := `{"role": "user", "content": "Hello"}`, `{"role": "assistant", "content": "Hi"}`
	if key(hello) != key(hello+","+reply) || key(hello) == key(`{"role": "user", "content": "Bye"}`) {
		t.Error("the key must stay as the chat grows, and differ for another chat")
	}
	if key(hello) == read(t, `{"title": "Other", "models": [], "messages": [`+hello+`]}`).Key {
		t.Error("chats without dates that open alike must be told apart by their titles")
	}
}

// checkTree holds for every chat, whatever its file said.
func checkTree(t interface{ Fatalf(string, ...any) }, messages []Message, head string) {
	seen := map[string]bool{}
	for _, m := range messages {
		if m.Key == "" || seen[m.Key] || (m.Parent != "" && !seen[m.Parent]) || !slices.Contains(roles, m.Role) {
			t.Fatalf("the %s message %q is repeated, or comes before its parent %q", m.Role, m.Key, m.Parent)
		}
		seen[m.Key] = true
	}
	if len(messages) > 0 && !seen[head] {
		t.Fatalf("the head %q is no message", head)
	}
}

func TestHiddenNodesNeverBreakTheTree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(1, 30).Draw(t, "count")
		looped := rapid.Bool().Draw(t, "looped")
		nodes, want := make([]node, count), map[string]string{}
		nearest := map[string]string{}
		for i := range nodes {
			last := i - 1
			if looped {
				last = count
			}
			key, parent := fmt.Sprint(i), fmt.Sprint(rapid.IntRange(-1, last).Draw(t, "parent"))
			nodes[i] = node{Message{Key: key, Parent: parent, Role: user}, rapid.Bool().Draw(t, "hidden")}
			if nearest[key] = nearest[parent]; !nodes[i].hidden {
				want[key], nearest[key] = nearest[parent], key
			}
		}
		messages, head := newTree(rapid.Permutation(nodes).Draw(t, "order")).prune(fmt.Sprint(count-1), time.Time{})

		checkTree(t, messages, head)
		if len(messages) != len(want) {
			t.Fatalf("%d of %d messages are left", len(messages), len(want))
		}
		for _, m := range messages {
			if !looped && m.Parent != want[m.Key] {
				t.Fatalf("%s is under %q, not %q", m.Key, m.Parent, want[m.Key])
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, s := range slices.Concat(chatGPTSamples, claudeSamples, openWebUISamples, libreChatSamples) {
		f.Add(s.entry)
	}
	f.Add(`{"format":"chatkeep","version":1,"session":{"id":"s","head":"b"},"messages":[` +
		`{"id":"a","role":"user","files":[{"name":"a","path":"../a"}]},{"id":"b","parent":"a","role":"assistant","status":"running"}]}`)
	assets := NewAssets(chatGPTAssets)
	f.Fuzz(func(t *testing.T, entry string) {
		Identify(entry)
		if c, err := Read(entry, assets); err == nil {
			checkTree(t, c.Messages, c.Head)
			outline(c)
		}
	})
}
