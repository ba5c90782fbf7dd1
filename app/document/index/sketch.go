package index

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/problem"
)

// shortlist is how many passages the sketches choose, to be compared by their real vectors.
const shortlist = 400

// sketch stands for a segment's vectors at an eighth of their size, in one row, so that a search can read all
// of them. It keeps their mean, and for each vector on which side of the mean it lies in each dimension.
//
// The blob has the number of dimensions and the mean. Then each vector has its passage's position
// in two bytes, a factor that turns a sum over its sides into a similarity, and a bit for each side.
type sketch struct {
	model Model
	// embedded counts the passages that the model is done with.
	embedded int
	blob     []byte
}

const sketchEntryHead = 2 + floatBytes

func makeSketch(db dbx.Builder, entries []entry, model Model) (sketch, error) {
	if model == NoModel {
		return sketch{}, nil
	}
	byPassage, err := loadVectors(db, idsOf(entries), model)
	if err != nil {
		return sketch{}, err
	}
	vectors := make([][]float32, len(entries))
	for position, passage := range entries {
		vectors[position] = byPassage[passage.id]
	}
	mean := meanOf(vectors)

	blob := binary.AppendUvarint(nil, uint64(len(mean)))
	for _, x := range mean {
		blob = appendFloat(blob, x)
	}
	for position, vector := range vectors {
		if vector != nil && len(vector) == len(mean) {
			blob = binary.LittleEndian.AppendUint16(blob, uint16(position))
			blob = appendSides(blob, vector, mean)
		}
	}
	return sketch{model, len(byPassage), blob}, nil
}

// meanOf passes over vectors that are missing, or of another length than the first.
func meanOf(vectors [][]float32) (mean []float32) {
	var count float32
	for _, vector := range vectors {
		if mean == nil && vector != nil {
			mean = make([]float32, len(vector))
		}
		if vector == nil || len(vector) != len(mean) {
			continue
		}
		count++
		for i, x := range vector {
			mean[i] += (x - mean[i]) / count
		}
	}
	return mean
}

func appendSides(blob []byte, vector, mean []float32) []byte {
	sides := make([]byte, (len(vector)+7)/8)
	var sum, squares float64
	for i, x := range vector {
		offset := float64(x - mean[i])
		sum += math.Abs(offset)
		squares += offset * offset
		if offset > 0 {
			sides[i/8] |= 1 << (i % 8)
		}
	}
	blob = appendFloat(blob, float32(squares/max(sum, math.SmallestNonzeroFloat32)))
	return append(blob, sides...)
}

// save does nothing for a segment that has been replaced.
func (s sketch) save(tx dbx.Builder, segment int64) error {
	if s.model == NoModel {
		return nil
	}
	progress := dbx.Params{"model": s.model, "embedded": s.embedded}
	if _, err := tx.Update("document_segments", progress, dbx.HashExp{"id": segment}).Execute(); err != nil {
		return fmt.Errorf("count a segment's vectors: %w", err)
	}
	_, err := tx.NewQuery(`REPLACE INTO document_sketches SELECT id, {:blob} FROM document_segments WHERE id = {:id}`).
		Bind(dbx.Params{"id": segment, "blob": s.blob}).Execute()
	return problem.Wrap(err, "save a segment's sketch")
}

// byVector returns the similarity to the query of the likeliest passages, and of those that words have found.
func byVector(db dbx.Builder, segments []stored, q Query, found []Hit) (map[int64]float32, error) {
	var ids []int64
	passages := map[int64][]byte{}
	for _, segment := range segments {
		if segment.Model == q.Model {
			ids = append(ids, segment.ID)
			passages[segment.ID] = segment.Passages
		}
	}
	estimate, best := newEstimator(q.Vector), newRanking(shortlist, q.IsHidden)
	var entries []entry
	const query = `SELECT segment, sketch FROM json_each({:ids}) CROSS JOIN document_sketches ON segment = value`
	err := eachBlob(db, query, ids, func(segment int64, blob []byte) {
		entries = appendEntries(entries[:0], passages[segment])
		estimate.offerAll(blob, entries, best)
	})
	if err != nil {
		return nil, err
	}

	var chosen []int64
	for _, hit := range append(best.sorted(), found...) {
		chosen = append(chosen, hit.Passage)
	}
	vectors, err := loadVectors(db, chosen, q.Model)
	similarities := map[int64]float32{}
	for passage, vector := range vectors {
		if len(vector) == len(q.Vector) {
			similarities[passage] = dot(vector, q.Vector)
		}
	}
	return similarities, err
}

// estimator compares a query with sketches, eight dimensions at a time.
type estimator struct {
	query []float32
	// sums has, for each byte of sides and each of its values, the query's dimensions added up with those signs.
	sums [][256]float32
}

func newEstimator(query []float32) estimator {
	sums := make([][256]float32, (len(query)+7)/8)
	for i := range sums {
		var dimensions [8]float32
		copy(dimensions[:], query[8*i:])
		for _, x := range dimensions {
			sums[i][0] -= x
		}
		for value := uint(1); value < 256; value++ {
			sums[i][value] = sums[i][value&(value-1)] + 2*dimensions[bits.TrailingZeros(value)]
		}
	}
	return estimator{query, sums}
}

func (e estimator) offerAll(blob decoder, entries []entry, best *ranking) {
	if blob.number() != len(e.query) {
		return
	}
	var base float32
	for _, x := range e.query {
		base += x * readFloat(blob)
		blob = blob[floatBytes:]
	}
	size := sketchEntryHead + len(e.sums)
	for ; len(blob) >= size; blob = blob[size:] {
		var sum float32
		for i, sides := range blob[sketchEntryHead:size] {
			sum += e.sums[i][sides]
		}
		position := binary.LittleEndian.Uint16(blob)
		best.offer(entries[position].id, base+sum*readFloat(blob[2:]))
	}
}
