package index

import (
	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/document/terms"
)

// rereadHits is how many of the best passages are read, since the index does not know where their words stand.
const rereadHits = 30

// proximity scores a passage by how close together a question's words stand in it, as in BM25TP
// (Büttcher, Clarke and Lushman, 2006).
type proximity struct {
	words         [][]string
	weights       []float32
	averageLength float32
}

// rerank adds that score to the best hits, and sorts them again.
func (p proximity) rerank(db dbx.Builder, best *ranking) ([]Hit, error) {
	hits := best.sorted()
	if len(p.words) < 2 {
		return hits, nil
	}
	wordOf := map[string]int{}
	for word, stems := range p.words {
		for _, stem := range stems {
			wordOf[stem] = word
		}
	}
	var ids []int64
	for _, hit := range hits[:min(len(hits), rereadHits)] {
		ids = append(ids, hit.Passage)
	}

	texts := make([]string, len(ids))
	const query = `SELECT key, text FROM json_each({:ids}) CROSS JOIN document_passages p ON p.id = value`
	if err := eachBlob(db, query, ids, func(rank int64, text []byte) { texts[rank] = string(text) }); err != nil {
		return nil, err
	}
	err := inParts(len(texts), func(from, to int) {
		analyzer := terms.Seeking(p.words)
		for rank := from; rank < to; rank++ {
			passage, _ := analyzer.Passage(texts[rank])
			hits[rank].Score += p.score(passage, wordOf)
		}
	})
	return best.sorted(), err
}

func (p proximity) score(passage []string, wordOf map[string]int) (score float32) {
	closeness := make([]float32, len(p.words))
	lastWord, lastPosition := -1, 0
	for position, term := range passage {
		if term == "" { // as most are
			continue
		}
		word, isAsked := wordOf[term]
		if !isAsked {
			continue
		}
		if lastWord >= 0 && lastWord != word {
			distance := float32(position - lastPosition)
			closeness[word] += p.weights[lastWord] / (distance * distance)
			closeness[lastWord] += p.weights[word] / (distance * distance)
		}
		lastWord, lastPosition = word, position
	}
	for word, sum := range closeness {
		score += min(1, p.weights[word]) * saturate(sum, dampingOf(float32(len(passage))/p.averageLength))
	}
	return score
}
