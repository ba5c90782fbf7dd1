package index

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/problem"
)

// Model tells one embedding model's vectors from another's.
type Model int64

// NoModel is the Model of a segment that has no vectors.
const NoModel Model = 0

const floatBytes = 4

// encodeVector scales a vector to length one, and writes a factor and then a signed byte for each dimension.
// No vector gives an empty blob.
func encodeVector(vector []float32) []byte {
	var largest, squares float64
	for _, x := range vector {
		largest = max(largest, math.Abs(float64(x)))
		squares += float64(x) * float64(x)
	}
	if squares == 0 {
		return []byte{}
	}
	step := largest / math.MaxInt8
	blob := appendFloat(nil, float32(step/math.Sqrt(squares)))
	for _, x := range vector {
		blob = append(blob, byte(int8(math.Round(float64(x)/step))))
	}
	return blob
}

func decodeVector(blob []byte) []float32 {
	if len(blob) <= floatBytes {
		return nil
	}
	factor := readFloat(blob)
	vector := make([]float32, len(blob)-floatBytes)
	for i, x := range blob[floatBytes:] {
		vector[i] = factor * float32(int8(x))
	}
	return vector
}

func appendFloat(blob []byte, x float32) []byte {
	return binary.LittleEndian.AppendUint32(blob, math.Float32bits(x))
}

func readFloat(blob []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(blob)) }

func dot(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// loadVectors returns the vectors that a model has made. That of a passage which it refused is nil.
func loadVectors(db dbx.Builder, passages []int64, model Model) (map[int64][]float32, error) {
	query := fmt.Sprintf(`
		SELECT passage, vector FROM json_each({:ids}) CROSS JOIN document_vectors ON passage = value AND model = %d`,
		model)
	vectors := map[int64][]float32{}
	err := eachBlob(db, query, passages, func(id int64, blob []byte) { vectors[id] = decodeVector(blob) })
	return vectors, err
}

func idsOf(entries []entry) []int64 {
	ids := make([]int64, len(entries))
	for i, e := range entries {
		ids[i] = e.id
	}
	return ids
}

// SaveVectors stores the vectors of those passages that still exist.
func SaveVectors(tx dbx.Builder, model Model, passages []int64, vectors [][]float32) error {
	insert := tx.NewQuery(`
		REPLACE INTO document_vectors SELECT id, {:model}, {:vector} FROM document_passages WHERE id = {:id}`)
	for i, id := range passages {
		params := dbx.Params{"id": id, "model": model, "vector": encodeVector(vectors[i])}
		if _, err := insert.Bind(params).Execute(); err != nil {
			return fmt.Errorf("save a vector: %w", err)
		}
	}
	return nil
}

// Backlog is a segment that a model has not finished.
type Backlog struct {
	// Passages are those without a vector.
	Passages []int64

	segment stored
	model   Model
}

// NextBacklog returns the smallest segment's, so that a new file passes a large library. It is nil if there is none.
func NextBacklog(db dbx.Builder, model Model) (*Backlog, error) {
	segments, err := loadSegments(db, `id = (
		SELECT id FROM document_segments WHERE model != {:model} OR embedded < size ORDER BY size LIMIT 1)`,
		dbx.Params{"model": model})
	if err != nil || len(segments) == 0 {
		return nil, err
	}
	backlog := &Backlog{segment: segments[0], model: model}
	if held := backlog.segment.Model; held != model && held != NoModel {
		// The segment gives up the old model first, or it would count as whole if the admin went back to that.
		return backlog, nil
	}
	ids := idsOf(backlog.segment.entries())
	vectors, err := loadVectors(db, ids, model)
	for _, id := range ids {
		if _, done := vectors[id]; !done {
			backlog.Passages = append(backlog.Passages, id)
		}
	}
	return backlog, err
}

// Publish lets searches find the segment's passages by the vectors that have been saved.
func (b *Backlog) Publish(db dbx.Builder, transact Transact) error {
	made, err := makeSketch(db, b.segment.entries(), b.model)
	if err != nil {
		return err
	}
	return transact(func(tx dbx.Builder) error { return made.save(tx, b.segment.ID) })
}

// Progress counts all passages, and those that a model is done with.
func Progress(db dbx.Builder, model Model) (passages, embedded int, err error) {
	err = db.NewQuery(`
		SELECT coalesce(sum(size), 0), coalesce(sum(embedded * (model = {:model})), 0) FROM document_segments`).
		Bind(dbx.Params{"model": model}).Row(&passages, &embedded)
	return passages, embedded, problem.Wrap(err, "count the embedded passages")
}
