// Package index ranks passages by their words, with BM25, and by their vectors.
//
// Each library has segments of its own, so that nobody's scores depend on another's documents. A segment
// indexes up to a few thousand passages, and never changes: it is replaced, to merge it or to take passages out.
// Its terms are spread over buckets by their hash, so a search reads one row for each term and segment.
// Nothing is kept in memory, and all is in plain rows, which SQLite overwrites when they are deleted.
//
// FTS5 would score every match in SQL, which takes too long for a question with common words.
package index

import (
	"encoding/binary"
	"hash/crc32"
	"iter"
	"slices"

	"github.com/chatkeep/chatkeep/app/document/terms"
)

const (
	// SegmentSize bounds the time for which writing a new segment holds the database's writer.
	SegmentSize = 2048
	// bucketBytes is a bucket's average size. A search reads and scans whole buckets, so most fit one page.
	bucketBytes = 1200
	// bucketBits is the part of a row's id that numbers the buckets of its segment.
	bucketBits = 16
)

// Segment is a segment that is being built. The zero Segment is empty.
type Segment struct {
	passages  []entry
	languages terms.Languages
	postings  map[string]*postings
}

// entry is a passage of a segment. The rest of the segment knows it by its position among these.
type entry struct {
	id     int64
	length int // in terms
}

// postings lists the passages that have a term: for each, the step from the position of the one
// before, and how often it has the term. All numbers in blobs are varints.
type postings struct {
	count, last int
	data        []byte
}

// Size is the number of passages.
func (s *Segment) Size() int { return len(s.passages) }

// Add indexes a passage.
func (s *Segment) Add(id int64, passageTerms []string, languages terms.Languages) {
	frequencies := make(map[string]int, len(passageTerms))
	for _, term := range passageTerms {
		frequencies[term]++
	}
	for term, frequency := range frequencies {
		s.postingsOf(term).add(len(s.passages), frequency)
	}
	s.passages = append(s.passages, entry{id, len(passageTerms)})
	s.languages |= languages
}

func (s *Segment) postingsOf(term string) *postings {
	if s.postings == nil {
		s.postings = map[string]*postings{}
	}
	if s.postings[term] == nil {
		s.postings[term] = new(postings)
	}
	return s.postings[term]
}

func (p *postings) add(position, frequency int) {
	p.data = binary.AppendUvarint(p.data, uint64(position-p.last))
	p.data = binary.AppendUvarint(p.data, uint64(frequency))
	p.count, p.last = p.count+1, position
}

// all yields each passage's position, and how often it has the term.
func (p postings) all() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		data, position := decoder(p.data), 0
		for len(data) > 0 {
			var step, frequency int
			if len(data) >= 2 && data[0]|data[1] < 0x80 { // as for nearly all of a common word's
				step, frequency, data = int(data[0]), int(data[1]), data[2:]
			} else {
				step, frequency = data.number(), data.number()
			}
			position += step
			if !yield(position, frequency) {
				return
			}
		}
	}
}

// buckets encodes the terms, each followed by its count and its postings.
// Common ones come first, since they are asked for most, and a search stops at what it seeks.
func (s *Segment) buckets() [][]byte {
	type indexed struct {
		term string
		*postings
	}
	all, size := make([]indexed, 0, len(s.postings)), 0
	for term, list := range s.postings {
		all = append(all, indexed{term, list})
		size += len(term) + len(list.data) + 3 // its count and two lengths
	}
	slices.SortFunc(all, func(a, b indexed) int { return b.count - a.count })
	buckets := make([][]byte, size/bucketBytes+1)
	for _, list := range all {
		i := bucketOf(list.term, len(buckets))
		buckets[i] = appendBytes(buckets[i], []byte(list.term))
		buckets[i] = binary.AppendUvarint(buckets[i], uint64(list.count))
		buckets[i] = appendBytes(buckets[i], list.data)
	}
	return buckets
}

func bucketOf(term string, buckets int) int {
	return int(crc32.ChecksumIEEE([]byte(term)) % uint32(buckets))
}

// termsIn yields a bucket's terms with their postings, both of which point into the bucket.
func termsIn(bucket decoder) iter.Seq2[[]byte, postings] {
	return func(yield func([]byte, postings) bool) {
		for len(bucket) > 0 {
			term := bucket.bytes()
			count := bucket.number()
			if !yield(term, postings{count: count, data: bucket.bytes()}) {
				return
			}
		}
	}
}

// encodeEntries writes each passage's step from the id before, and its length.
func encodeEntries(entries []entry) (data []byte) {
	var last int64
	for _, e := range entries {
		data = binary.AppendVarint(data, e.id-last)
		data = binary.AppendUvarint(data, uint64(e.length))
		last = e.id
	}
	return data
}

// appendEntries decodes what encodeEntries wrote.
func appendEntries(entries []entry, data decoder) []entry {
	var id int64
	for len(data) > 0 {
		if len(data) >= 3 && data[0] == 2 && data[1] >= 0x80 && data[2] < 0x80 { // the next of a file's passages
			id++
			entries, data = append(entries, entry{id, int(data[1]&0x7f) | int(data[2])<<7}), data[3:]
			continue
		}
		step, size := binary.Varint(data)
		data = data[max(size, 1):]
		id += step
		entries = append(entries, entry{id, data.number()})
	}
	return entries
}

func appendBytes(data, value []byte) []byte {
	return append(binary.AppendUvarint(data, uint64(len(value))), value...)
}

// decoder is the unread rest of a blob. A damaged one ends early.
type decoder []byte

func (d *decoder) number() int {
	if data := *d; len(data) > 0 && data[0] < 0x80 { // nearly all take one byte
		*d = data[1:]
		return int(data[0])
	}
	value, size := binary.Uvarint(*d)
	if size <= 0 || value >= 1<<31 {
		*d = nil
		return 0
	}
	*d = (*d)[size:]
	return int(value)
}

func (d *decoder) bytes() []byte {
	size := d.number()
	size = min(size, len(*d))
	value := (*d)[:size]
	*d = (*d)[size:]
	return value
}
