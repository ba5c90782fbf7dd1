package chat

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// BranchDescription is what may be said about one branch. A chat's own title and
// summary can hold words that were edited out of that branch.
type BranchDescription struct {
	// Title is the chat's, or else the branch's first words.
	Title string
	// SummaryApplies says that the chat's summary and insights are about this branch.
	SummaryApplies bool
}

// DescribeBranch describes the branch that ends at the outline's head.
func (s *Store) DescribeBranch(o *Outline) (BranchDescription, error) {
	branch := slices.DeleteFunc(o.Branch(), func(n Node) bool { return !n.IsTurn() })
	elsewhere := o.turnsOutside(branch)
	title := o.Session.Title()
	if len(elsewhere) == 0 {
		return BranchDescription{Title: title, SummaryApplies: true}, nil
	}

	summary := o.Session.Summary() + " " + o.Session.Insights()
	editedOut, err := s.wordsOnlyElsewhere(o, title+" "+summary, branch, elsewhere)
	if err != nil {
		return BranchDescription{}, err
	}
	description := BranchDescription{
		Title:          title,
		SummaryApplies: o.wasSummarizedLast(branch) && !editedOut.hasAnyOf(summary),
	}
	if editedOut.hasAnyOf(title) {
		description.Title, err = s.firstWords(o, branch)
	}
	return description, err
}

func (o *Outline) turnsOutside(branch []Node) []Node {
	inBranch := make(map[string]bool, len(branch))
	for _, node := range branch {
		inBranch[node.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(o.Nodes), func(n Node) bool { return inBranch[n.ID] || !n.IsTurn() })
}

// wasSummarizedLast reports whether the branch is the current one, has the newest
// message, and has not changed since the summary was written.
func (o *Outline) wasSummarizedLast(branch []Node) bool {
	isFresh := !o.Session.SummaryAt().Before(o.Session.LastActivity())
	for _, node := range slices.Backward(o.Nodes) {
		if node.IsTurn() {
			return isFresh && o.Head == o.currentHead && slices.Contains(branch, node)
		}
	}
	return false
}

// wordsOnlyElsewhere returns the words of text that the user wrote elsewhere, and that the branch lacks.
func (s *Store) wordsOnlyElsewhere(o *Outline, text string, branch, elsewhere []Node) (wordSet, error) {
	candidates := wordSet{}
	for word := range words(text) {
		candidates[word] = true
	}
	written := slices.DeleteFunc(slices.Clone(elsewhere), func(n Node) bool { return n.Role != RoleUser })
	found, err := s.findWords(o, written, candidates)
	if err != nil || len(found) == 0 {
		return found, err
	}
	shown, err := s.findWords(o, branch, found)
	maps.DeleteFunc(found, func(word string, _ bool) bool { return shown[word] })
	return found, err
}

// findWords returns those of the wanted words that the nodes have.
func (s *Store) findWords(o *Outline, nodes []Node, wanted wordSet) (wordSet, error) {
	found := wordSet{}
	for messages, err := range s.Read(o, nodes) {
		if err != nil {
			return nil, err
		}
		for _, message := range messages {
			// The excerpt is how a title has it: its last word may be cut short.
			for word := range words(message.Content() + " " + message.Excerpt(titleLength)) {
				if wanted[word] {
					found[word] = true
				}
			}
		}
	}
	return found, nil
}

func (s *Store) firstWords(o *Outline, branch []Node) (string, error) {
	first := slices.IndexFunc(branch, func(n Node) bool { return n.Role == RoleUser })
	if first < 0 {
		return "", nil
	}
	message, err := s.node(o.Session.Id, branch[first].ID)
	if err != nil {
		return "", err
	}
	return message.Excerpt(titleLength), nil
}

type wordSet map[string]bool

func (set wordSet) hasAnyOf(text string) bool {
	for word := range words(text) {
		if set[word] {
			return true
		}
	}
	return false
}

// words yields a text's words in lower case. In a script without spaces, each character is one.
func words(text string) iter.Seq[string] {
	isGap := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) }
	isUnspaced := func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	}
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), isGap) {
			pieces := []string{word}
			if strings.ContainsFunc(word, isUnspaced) {
				pieces = strings.Split(word, "")
			}
			for _, piece := range pieces {
				if !yield(piece) {
					return
				}
			}
		}
	}
}
