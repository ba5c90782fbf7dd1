package seam_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// tally counts replies. One that is not identical can have several faults, or none: then it has other words.
type tally struct{ identical, repeat, skip, brokenWord, brokenFence, otherWords int }

var (
	word        = regexp.MustCompile(`[\pL\pN]+`)
	endsInWord  = regexp.MustCompile(`[\pL\pN]$`)
	restOfWord  = regexp.MustCompile(`^[\pL\pN]*`)
	openedFence = regexp.MustCompile("```[a-z]")
)

func (t *tally) add(o outcome) {
	if o.Result == o.Uncut || o.Capped && strings.HasPrefix(o.Result, o.Uncut) {
		t.identical++
		return
	}
	due, added := strings.TrimPrefix(o.Uncut, o.Saved), strings.TrimPrefix(o.Result, o.Saved)
	faults := map[*int]bool{
		&t.repeat:      repeats(o.Saved, due, added),
		&t.skip:        skips(due, added),
		&t.brokenWord:  endsInWord.MatchString(o.Saved) && breaksWord(due, added),
		&t.brokenFence: breaksFence(o.Saved, added),
	}
	sound := true
	for count, found := range faults {
		if found {
			*count++
			sound = false
		}
	}
	if sound {
		t.otherWords++
	}
}

func words(text string) []string { return word.FindAllString(strings.ToLower(text), -1) }

func contains(all, run []string) bool {
	return strings.Contains(" "+strings.Join(all, " ")+" ", " "+strings.Join(run, " ")+" ")
}

// repeats reports whether, within its first 20 words, the added text has five in a row from the saved text,
// or begins with its last two or with all of it. What the uncut reply says twice as well does not count.
func repeats(saved, due, added string) bool {
	before, own, after := words(saved), words(due), words(added)
	for i := 0; i < 20 && i+5 <= len(after); i++ {
		if run := after[i : i+5]; contains(before, run) && !contains(own, run) {
			return true
		}
	}
	for n := min(2, len(before)); 0 < n && n <= min(len(before), len(after)); n++ {
		ending := before[len(before)-n:]
		if slices.Equal(ending, after[:n]) && !slices.Equal(ending, own[:min(n, len(own))]) {
			return true
		}
	}
	return false
}

// skips reports whether nothing was added though words were due, or the added text takes up the uncut reply further on.
func skips(due, added string) bool {
	own, after := words(due), words(added)
	if len(after) < 4 {
		return len(after) == 0 && len(own) > 0
	}
	return len(own) > 0 && own[0] != after[0] && contains(own, after[:4])
}

// breaksWord reports whether, after saved text that ends in a letter, a whole word is run into the next or half a word is left.
func breaksWord(due, added string) bool {
	return restOfWord.FindString(due) != restOfWord.FindString(added)
}

// breaksFence reports whether the next fence after the seam opens code inside code, or stands in mid-line.
func breaksFence(saved, added string) bool {
	whole := saved + added
	seam := len(strings.TrimRight(saved, "`"))
	at := strings.Index(whole[seam:], "```")
	if at < 0 {
		return false
	}
	before, from := whole[:seam+at], whole[seam+at:]
	inCode := strings.Count(before, "```")%2 == 1
	startsLine := strings.HasSuffix("\n"+strings.TrimRight(before, " "), "\n")
	return !startsLine || inCode && openedFence.MatchString(from[:min(4, len(from))])
}

func TestTally(t *testing.T) {
	const uncut = "The tide comes in twice a day, and goes out again.\n```sh\nls\n```"
	for _, c := range []struct {
		saved, added string
		want         tally
	}{
		{"The tide", uncut[8:], tally{identical: 1}},
		{"The tide", " rises.", tally{otherWords: 1}},
		{"The tide comes", " tide comes in", tally{repeat: 1}},
		{"The tide", " twice a day, and", tally{skip: 1}},
		{"The tide", "Comes in", tally{brokenWord: 1}},
		{"The ti", " is high", tally{brokenWord: 1}},
		{uncut[:len(uncut)-6], "```sh\nls -l\n```", tally{brokenFence: 1}},
	} {
		var got tally
		if got.add(outcome{Uncut: uncut, Saved: c.saved, Result: c.saved + c.added}); got != c.want {
			t.Errorf("%q + %q: %+v", c.saved, c.added, got)
		}
	}
}
