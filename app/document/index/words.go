package index

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/document/terms"
)

// BM25's usual constants: how soon repeats of a term stop counting, and how much a passage's length does.
const (
	k1 = 1.2
	b  = 0.75
)

// postingCopies spares the garbage collector the megabytes that a search of a large library reads.
var postingCopies = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// match is the postings of one of a question's words, in one segment.
type match struct {
	word int
	postings
}

// byWords returns the best passages by their words, and the score of an average one that has every word once.
// Common words count only if the others find too few.
func byWords(db dbx.Builder, segments []stored, q Query) (hits []Hit, fullScore float32, err error) {
	var size, length int
	var languages terms.Languages
	for _, segment := range segments {
		size, length, languages = size+segment.Size, length+segment.Length, languages|segment.Languages
	}
	words := terms.Question(q.Text, languages)
	if telling := withoutCommon(words, segments, size); len(telling) < len(words) {
		hits, fullScore, err = rank(db, segments, telling, q, size, length)
		if err != nil || len(hits) == candidates {
			return hits, fullScore, err
		}
	}
	return rank(db, segments, words, q, size, length)
}

// rank is byWords for segments that hold size passages and length terms.
func rank(
	db dbx.Builder, segments []stored, words [][]string, q Query, size, length int,
) (hits []Hit, fullScore float32, err error) {
	copies := postingCopies.Get().(*bytes.Buffer)
	defer postingCopies.Put(copies)
	matches, err := findMatches(db, segments, words, copies)
	if err != nil {
		return nil, 0, err
	}
	weights := rarities(matches, len(words), size)
	for _, weight := range weights {
		fullScore += weight
	}

	averageLength := float32(length) / float32(size)
	found := make([][]Hit, len(segments)) // by the first segment of each part
	err = inParts(len(segments), func(from, to int) {
		found[from] = bestIn(segments[from:to], matches, weights, averageLength, q.IsHidden)
	})
	if err != nil {
		return nil, 0, err
	}
	best := newRanking(candidates, nil)
	for _, hit := range slices.Concat(found...) {
		best.offer(hit.Passage, hit.Score)
	}
	hits, err = proximity{words, weights, averageLength}.rerank(db, best)
	return hits, fullScore, err
}

// bestIn returns the best passages of some segments, by BM25.
func bestIn(
	segments []stored, matches map[int64][]match, weights []float32, averageLength float32, isHidden func(int64) bool,
) []Hit {
	best := newRanking(candidates, isHidden)
	var entries []entry
	var scores, damping []float32
	for _, segment := range segments {
		if matches[segment.ID] == nil {
			continue
		}
		entries = appendEntries(slices.Grow(entries[:0], segment.Size), segment.Passages)
		if len(scores) < len(entries) {
			scores, damping = make([]float32, cap(entries)), make([]float32, cap(entries))
		}
		for position, passage := range entries {
			scores[position], damping[position] = 0, dampingOf(float32(passage.length)/averageLength)
		}
		for _, m := range matches[segment.ID] {
			weight := weights[m.word]
			for position, count := range m.all() {
				scores[position] += weight * saturate(float32(count), damping[position])
			}
		}
		for position, passage := range entries {
			if scores[position] > 0 {
				best.offer(passage.id, scores[position])
			}
		}
	}
	return best.sorted()
}

// dampingOf makes words count for less in a passage that is longer than the average.
func dampingOf(relativeLength float32) float32 { return k1 * (1 - b + b*relativeLength) }

// saturate is what a word's frequency counts for.
func saturate(frequency, damping float32) float32 {
	return frequency * (k1 + 1) / (frequency + damping)
}

// findMatches returns the words' postings by segment, in the order of their buckets. They point into copies.
func findMatches(db dbx.Builder, segments []stored, words [][]string, copies *bytes.Buffer) (map[int64][]match, error) {
	type sought struct {
		word int
		term string
	}
	byBucket := map[int64][]sought{}
	for _, segment := range segments {
		for word, stems := range words {
			for _, term := range stems {
				id := segment.bucketID(bucketOf(term, segment.Buckets))
				byBucket[id] = append(byBucket[id], sought{word, term})
			}
		}
	}

	matches := map[int64][]match{}
	copies.Reset()
	err := eachBucket(db, slices.Sorted(maps.Keys(byBucket)), func(id int64, bucket []byte) {
		segment := id >> bucketBits
		for _, s := range byBucket[id] {
			for term, list := range termsIn(bucket) {
				if string(term) == s.term {
					copies.Write(list.data)
					list.data = copies.Bytes()[copies.Len()-len(list.data):]
					matches[segment] = append(matches[segment], match{s.word, list})
					break
				}
			}
		}
	})
	return matches, err
}

// rarities returns each word's inverse document frequency.
func rarities(matches map[int64][]match, words, passages int) []float32 {
	counts := make([]float64, words)
	for _, inSegment := range matches {
		for _, m := range inSegment {
			counts[m.word] += float64(m.count)
		}
	}
	weights := make([]float32, words)
	for word, count := range counts {
		weights[word] = float32(math.Log1p((float64(passages) - count + 0.5) / (count + 0.5)))
	}
	return weights
}
