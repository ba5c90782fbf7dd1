package index

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/pocketbase/dbx"
)

const (
	// mergeCount is how many segments of a like size make one.
	mergeCount = 8
	// A search reads a row for each word and segment, so merged segments are large. These bound
	// the memory that making one takes, and the time for which it holds the database's writer.
	mergedSize    = 4 * SegmentSize
	mergedBuckets = (10 << 20) / bucketBytes
)

// errReplaced means that a merge and a removal have met. The later one starts again.
var errReplaced = errors.New("the segment has been replaced meanwhile")

// Merge joins a library's small segments, so that a search has few to read.
func Merge(db dbx.Builder, transact Transact, library string) error {
	for {
		params := dbx.Params{"library": library, "size": mergedSize / 2, "buckets": mergedBuckets / 2}
		const isSmall = `library = {:library} AND size < {:size} AND buckets < {:buckets} ORDER BY id`
		small, err := loadSegments(db, isSmall, params)
		if err != nil {
			return err
		}
		group := groupToMerge(small)
		if group == nil {
			return nil
		}
		if err := replace(db, transact, group, func(int64) bool { return false }); err != nil {
			return err
		}
	}
}

// groupToMerge joins only segments of a like size, so that each passage is written again just a few times.
func groupToMerge(segments []stored) []stored {
	levels, sizes, buckets := map[int][]stored{}, map[int]int{}, map[int]int{}
	for _, segment := range segments {
		level := (bits.Len(uint(segment.Size)) - 1) / 3
		if sizes[level]+segment.Size > mergedSize || buckets[level]+segment.Buckets > mergedBuckets {
			return levels[level]
		}
		levels[level] = append(levels[level], segment)
		sizes[level] += segment.Size
		buckets[level] += segment.Buckets
		if len(levels[level]) == mergeCount {
			return levels[level]
		}
	}
	return nil
}

// Remove takes every trace of some passages out of a library's segments.
func Remove(db dbx.Builder, transact Transact, library string, isRemoved func(passage int64) bool) error {
	for {
		segments, err := segmentsOf(db, library)
		if err != nil {
			return err
		}
		segments = slices.DeleteFunc(segments, func(segment stored) bool {
			return !slices.ContainsFunc(segment.entries(), func(e entry) bool { return isRemoved(e.id) })
		})
		if len(segments) == 0 {
			return nil
		}
		for _, segment := range segments {
			if err := replace(db, transact, []stored{segment}, isRemoved); err != nil {
				return err
			}
		}
	}
}

// replace builds one segment out of several, and only then takes the writer to swap them.
// It does nothing if one of them has been replaced meanwhile.
func replace(db dbx.Builder, transact Transact, old []stored, isRemoved func(passage int64) bool) error {
	var joined Segment
	var model Model
	for _, segment := range old {
		if err := joined.copyFrom(db, segment, isRemoved); err != nil {
			return err
		}
		if segment.Model != NoModel {
			model = segment.Model
		}
	}
	encoded := joined.Encode(old[0].Library)
	var err error
	encoded.sketch, err = makeSketch(db, joined.passages, model)
	if err != nil {
		return err
	}

	err = transact(func(tx dbx.Builder) error {
		for _, segment := range old {
			if err := segment.delete(tx); err != nil {
				return err
			}
		}
		return encoded.Save(tx)
	})
	if errors.Is(err, errReplaced) {
		return nil
	}
	return err
}

func (s *Segment) copyFrom(db dbx.Builder, source stored, isRemoved func(passage int64) bool) error {
	positions := map[int]int{} // from the source's to this segment's
	for position, passage := range source.entries() {
		if !isRemoved(passage.id) {
			positions[position] = len(s.passages)
			s.passages = append(s.passages, passage)
		}
	}
	if len(positions) == 0 {
		return nil
	}
	s.languages |= source.Languages

	ids := make([]int64, source.Buckets)
	for i := range ids {
		ids[i] = source.bucketID(i)
	}
	return eachBucket(db, ids, func(_ int64, bucket []byte) {
		for term, list := range termsIn(bucket) {
			var target *postings // made only once it is needed, or a removed passage's term would stay
			for position, frequency := range list.all() {
				moved, kept := positions[position]
				if !kept {
					continue
				}
				if target == nil {
					target = s.postingsOf(string(term))
				}
				target.add(moved, frequency)
			}
		}
	})
}
