package replies

import (
	"encoding/json/jsontext"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/chatkeep/chatkeep/bench/measure"
)

var epoch = time.Now()

// now is the clock that the model and the readers share.
func now() time.Duration { return time.Since(epoch) }

// token is a piece of a reply, and the JSON string that carries it.
type token struct{ text, quoted string }

// vocabulary is ordered from common to rare. Most tokens are Latin words. One in ten is of
// another script, and one in ten is punctuation, much of which JSON has to escape.
var vocabulary = func() []token {
	marks := []string{",", ".\n\n", ` "`, `":`, "\n- ", ` \(`, "\n\t", " <b>", " 🙂", " —"}
	scripts := []struct {
		space         string
		first, length int
	}{{" ", 'а', 32}, {"", '一', 2000}, {" ", 'ا', 20}}
	random := rand.New(rand.NewPCG(1, 2))
	word := func(first, letters, length int) string {
		runes := make([]rune, length)
		for i := range runes {
			runes[i] = rune(first + random.IntN(letters))
		}
		return string(runes)
	}
	tokens := make([]token, 100_000)
	for i := range tokens {
		var text string
		switch script := scripts[i/10%len(scripts)]; i % 10 {
		case 4:
			text = marks[i/10%len(marks)]
		case 9:
			text = script.space + word(script.first, script.length, 1+random.IntN(3))
		default:
			text = " " + word('a', 26, 2+random.IntN(7))
		}
		tokens[i] = token{text, string(measure.Must(jsontext.AppendQuote(nil, text)))}
	}
	return tokens
}()

// script is one reply: what the model is to say, and when it said each token.
type script struct {
	prompt string
	text   string
	tokens []*token
	// ends has the offset in text at which each token ends.
	ends   []int
	pace   time.Duration
	sentAt []atomic.Int64
}

// newScript has words recur as they do in prose, which matters to a contestant that indexes them.
func newScript(prompt string, seed uint64, tokens int, pace time.Duration) *script {
	s := &script{prompt: prompt, pace: pace, sentAt: make([]atomic.Int64, tokens)}
	ranks := rand.NewZipf(rand.New(rand.NewPCG(1, seed)), 1.1, 2, uint64(len(vocabulary)-1))
	var text strings.Builder
	for i := range tokens {
		next := &vocabulary[ranks.Uint64()]
		for (i == 0 || i == tokens-1) && strings.Contains(next.text, "\n") { // an app may trim it
			next = &vocabulary[ranks.Uint64()]
		}
		text.WriteString(next.text)
		s.tokens, s.ends = append(s.tokens, next), append(s.ends, text.Len())
	}
	s.text = text.String()
	return s
}
