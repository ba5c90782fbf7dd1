package reply

import (
	"slices"
	"strings"

	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/app/document/terms"
)

const (
	// A reply gets up to libraryPassages of the libraries' passages, in up to libraryTokens.
	libraryPassages = 8
	libraryTokens   = 4000
	// Attached files get more if the context is known to have room, since the user has pointed at them.
	excerptPassages  = 24
	maxExcerptTokens = 12_000
	// leastScore leaves out the passages that match far worse than the best.
	leastScore = 0.25
	// leastPassageTokens is the least that is worth giving of a passage.
	leastPassageTokens = 64
	// followUpWords is the most telling words that a question has if it likely leans on those before.
	followUpWords = 3
	// earlierBytes is how much of an earlier question goes into the search.
	earlierBytes = 400
)

func (p *planner) excerptTokens() int {
	if p.client.ContextSize == 0 {
		return min(p.room/2, libraryTokens)
	}
	return min(p.room*2/3, maxExcerptTokens)
}

// retrieve searches for the prompt, and for the prompt together with the questions before it. The first
// serves a change of subject and the second a follow-up, so it takes from both in turn.
func (p *planner) retrieve(scope document.Scope, limit int) ([]document.Passage, error) {
	prompt := p.questions[0]
	texts := []string{prompt}
	if len(p.questions) > 1 {
		joined := []string{prompt}
		for _, earlier := range p.questions[1:] {
			joined = append(joined, clip(earlier, earlierBytes))
		}
		texts = append(texts, strings.Join(joined, "\n"))
	}
	if hasFewWords(prompt, followUpWords) {
		slices.Reverse(texts)
	}

	var lists [][]document.Passage
	for _, text := range texts {
		found, err := p.library.Search(p.ctx, scope, p.library.Ask(p.ctx, text), limit)
		if err != nil {
			return nil, err
		}
		found = slices.DeleteFunc(found, func(hit document.Passage) bool { return hit.Score < leastScore })
		lists = append(lists, found)
	}
	return takeInTurn(lists, limit), nil
}

// hasFewWords reports whether a question is short, and has at most so many telling words.
func hasFewWords(question string, most int) bool {
	return len(question) < earlierBytes && len(terms.Question(question, terms.AllLanguages)) <= most
}

// excerptsOf returns the files' best passages, and then their openings, since "sum this up" matches few.
func (p *planner) excerptsOf(files []*attachedFile) ([]document.Passage, error) {
	var scope document.Scope
	var openings [][]document.Passage
	for _, file := range files {
		first, err := p.library.Opening(file.text, libraryPassages)
		if err != nil {
			return nil, err
		}
		scope, openings = append(scope, file.text.Library), append(openings, first)
	}
	if len(scope) == 0 {
		return nil, nil
	}
	found, err := p.retrieve(scope, excerptPassages)
	return append(found, takeInTurn(openings, libraryPassages)...), err
}

// takeInTurn takes each list's first passage, then each one's second, and so on, but none twice.
func takeInTurn(lists [][]document.Passage, limit int) (taken []document.Passage) {
	seen := map[int64]bool{}
	for rank := range limit {
		for _, list := range lists {
			if rank < len(list) && !seen[list[rank].ID] {
				seen[list[rank].ID] = true
				taken = append(taken, list[rank])
			}
		}
	}
	return taken[:min(len(taken), limit)]
}

// addPassages adds as many as fit in room tokens, and returns what they take. It cuts the best rather than give none.
func (p *documentPlan) addPassages(passages []document.Passage, room int) (used int) {
	for _, passage := range passages {
		source := passage.Source()
		tokens := sizeOf(document.Quote(source.Title, source.Page, " [99]", source.Text)).tokens
		if used == 0 && tokens > room && room >= leastPassageTokens {
			source.Text, tokens = clip(source.Text, len(source.Text)*room/tokens), room
		}
		if used+tokens > room || source.Text == "" || slices.Contains(p.Sources, source) {
			continue
		}
		p.Sources = append(p.Sources, source)
		p.Passages++
		used += tokens
	}
	p.Tokens += used
	return used
}
