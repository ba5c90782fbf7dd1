package index

import (
	"cmp"
	"math"
	"slices"

	"github.com/pocketbase/dbx"
)

const (
	// MaxHits is the most that a search returns.
	MaxHits = candidates
	// candidates is how many passages the words bring to the final ranking, and the vectors too.
	candidates = 100
)

// Query is a search in some libraries.
type Query struct {
	Libraries []string
	Text      string
	// Vector is the text's, by Model. Without one the search is by words alone.
	Vector []float32
	Model  Model
	// IsHidden tells the passages that are in the index and may not be found. Several goroutines call it.
	IsHidden func(passage int64) bool
}

// Hit is a passage that was found. Scores are positive, and compare within one search.
type Hit struct {
	Passage int64
	Score   float32
}

// Search returns the best passages first. db must be a transaction, since segments are replaced at any time.
func Search(db dbx.Builder, q Query) ([]Hit, error) {
	segments, err := segmentsOf(db, q.Libraries...)
	if err != nil || len(segments) == 0 {
		return nil, err
	}
	hits, fullScore, err := byWords(db, segments, q)
	if err != nil || q.Vector == nil {
		return hits, err
	}
	similarities, err := byVector(db, segments, q, hits)
	if err != nil || len(similarities) == 0 {
		return hits, err
	}
	return combine(hits, fullScore, similarities), nil
}

// combine brings both kinds of score to a scale from 0 to 1, and takes their mean. The words
// count a little more than half if a passage has them all, and a little less if none has many.
func combine(byWords []Hit, fullScore float32, similarities map[int64]float32) []Hit {
	similar := newRanking(candidates, nil)
	for passage, similarity := range similarities {
		similar.offer(passage, similarity)
	}
	byVector := similar.sorted()
	best, least := byVector[0].Score, byVector[len(byVector)-1].Score
	if best == least || least < 0 {
		least = 0
	}

	wordShare := float32(0.4)
	var leastByWords float32
	if len(byWords) > 0 {
		wordShare += 0.2 * min(1, byWords[0].Score/fullScore)
	}
	if len(byWords) == candidates {
		leastByWords = byWords[candidates-1].Score * 0.99 // the last one is still a match
	}

	scores := map[int64]float32{}
	for _, hit := range byVector {
		scores[hit.Passage] = (1 - wordShare) * scale(hit.Score, least, best)
	}
	for _, hit := range byWords {
		score := scale(hit.Score, leastByWords, byWords[0].Score)
		if _, embedded := similarities[hit.Passage]; embedded {
			score *= wordShare // one that is still to be embedded goes by its words alone
		}
		scores[hit.Passage] += score
	}

	combined := newRanking(MaxHits, nil)
	for passage, score := range scores {
		if score > 0 {
			combined.offer(passage, score)
		}
	}
	return combined.sorted()
}

func scale(score, least, best float32) float32 {
	if score <= least {
		return 0
	}
	return (score - least) / (best - least)
}

// ranking keeps the best of many hits.
type ranking struct {
	limit    int
	isHidden func(passage int64) bool
	hits     []Hit
	least    float32 // a hit below this cannot be among the best any more
}

func newRanking(limit int, isHidden func(passage int64) bool) *ranking {
	return &ranking{limit: limit, isHidden: isHidden, least: -math.MaxFloat32}
}

func (r *ranking) offer(passage int64, score float32) {
	if score < r.least || (r.isHidden != nil && r.isHidden(passage)) {
		return
	}
	r.hits = append(r.hits, Hit{passage, score})
	if len(r.hits) == 2*r.limit {
		r.least = r.sorted()[r.limit-1].Score
	}
}

// sorted puts equal hits in the order of their passages.
func (r *ranking) sorted() []Hit {
	slices.SortFunc(r.hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Passage, b.Passage))
	})
	r.hits = r.hits[:min(len(r.hits), r.limit)]
	return r.hits
}
