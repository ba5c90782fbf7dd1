package index

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/chat/chattest"
	"github.com/chatkeep/chatkeep/app/document/terms"
)

type fixture struct {
	*chattest.DB
	db dbx.Builder
}

func newFixture(t *testing.T) fixture {
	db := chattest.New(t)
	return fixture{db, db.App.DB()}
}

func (f fixture) transact(fn func(dbx.Builder) error) error { return fn(f.db) }

func (f fixture) add(library string, texts map[int64]string) {
	var segment Segment
	for id, text := range texts {
		found, language := new(terms.Analyzer).Passage(text)
		segment.Add(id, found, language)
	}
	f.Must(segment.Encode(library).Save(f.db))
}

func (f fixture) search(q Query) []Hit {
	hits, err := Search(f.db, q)
	f.Must(err)
	return hits
}

func TestMergesAndRemovalsRankAsAFreshIndexDoes(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(1, 2))
	kept := map[int64]string{}
	for id := range int64(150) {
		text := fmt.Sprint("only", id)
		for range random.IntN(60) {
			text += fmt.Sprint(" w", random.IntN(40))
		}
		f.add("grown", map[int64]string{id: text})
		f.Must(Merge(f.db, f.transact, "grown"))
		if id%3 != 0 {
			kept[id] = text
		}
	}
	f.Must(Remove(f.db, f.transact, "grown", func(id int64) bool { return id%3 == 0 }))
	f.add("fresh", kept)

	for word := range 40 {
		text := fmt.Sprint("w", word)
		grown := f.search(Query{Libraries: []string{"grown"}, Text: text})
		fresh := f.search(Query{Libraries: []string{"fresh"}, Text: text})
		if len(grown) == 0 || !slices.Equal(grown, fresh) {
			t.Fatalf("%s finds %v, and in a fresh index %v", text, grown, fresh)
		}
	}
	var buckets []string
	f.Must(f.db.Select("bucket").From("document_postings").Column(&buckets))
	if all := strings.Join(buckets, ""); strings.Contains(all, "only147") || !strings.Contains(all, "only148") {
		t.Error("the index has the terms of other passages than those that remain")
	}
	if segments, _ := segmentsOf(f.db, "grown"); len(segments) >= 2*mergeCount {
		t.Errorf("%d segments remain", len(segments))
	}
}

func TestWordsThatStandTogetherRankFirst(t *testing.T) {
	f := newFixture(t)
	texts := map[int64]string{1: "red roof old green door", 2: "green roof old red door", 3: "red old door green roof"}
	f.add("library", texts)
	for id, text := range texts {
		_, err := f.db.NewQuery(`INSERT INTO document_passages VALUES ({:id}, 0, 0, {:text})`).
			Bind(dbx.Params{"id": id, "text": text}).Execute()
		f.Must(err)
	}
	hits := f.search(Query{Libraries: []string{"library"}, Text: "red door"})
	if len(hits) != 3 || hits[0].Passage != 2 || hits[1].Passage != 3 {
		t.Errorf("got %v", hits)
	}
}

// Many models' vectors share a large part, which the sketches must look past.
func TestSketchesFindTheNearestOfManyAlikeVectors(t *testing.T) {
	const model, passages, dimensions = 7, 2000, 100
	f, random := newFixture(t), rand.New(rand.NewPCG(3, 4))
	near := func(center []float32, spread float64) []float32 {
		vector := slices.Clone(center)
		for i := range vector {
			vector[i] += float32(random.NormFloat64() * spread)
		}
		return vector
	}
	shared := near(make([]float32, dimensions), 3)
	texts := map[int64]string{}
	var ids []int64
	var vectors [][]float32
	for id := range int64(passages) {
		texts[id], ids, vectors = "text", append(ids, id), append(vectors, near(shared, 1))
	}
	f.add("library", texts)
	_, err := f.db.NewQuery(`WITH n(id) AS (SELECT 0 UNION SELECT id + 1 FROM n LIMIT {:count})
		INSERT INTO document_passages SELECT id, 0, 0, '' FROM n`).Bind(dbx.Params{"count": passages}).Execute()
	f.Must(err)
	f.Must(SaveVectors(f.db, model, ids, vectors))
	backlog, err := NextBacklog(f.db, model)
	f.Must(err)
	f.Must(backlog.Publish(f.db, f.transact))

	for id := int64(0); id < passages; id += 100 {
		hits := f.search(Query{Libraries: []string{"library"}, Text: "other", Vector: near(vectors[id], 1), Model: model})
		if len(hits) == 0 || hits[0].Passage != id {
			t.Errorf("passage %d is not first in %v", id, hits)
		}
	}
	if backlog, _ := NextBacklog(f.db, model); backlog != nil {
		t.Error("a backlog remains")
	}
}

func TestAWordOfNearlyAllPassagesCountsOnlyIfTheOthersFindTooFew(t *testing.T) {
	f, texts := newFixture(t), map[int64]string{}
	for id := range int64(3 * candidates) {
		texts[id] = fmt.Sprint("acme only", id, []string{" tides", " bees"}[id%2], strings.Repeat(" more", int(id)))
	}
	f.add("pages", texts)
	search := func(text string) []Hit { return f.search(Query{Libraries: []string{"pages"}, Text: text}) }

	if with, without := search("acme bees"), search("bees"); len(with) != candidates || !slices.Equal(with, without) {
		t.Errorf("with the common word: %v; without: %v", with, without)
	}
	for _, text := range []string{"acme", "acme unknown", "acme only7"} {
		if hits := search(text); len(hits) != candidates || text == "acme only7" && hits[0].Passage != 7 {
			t.Errorf("%q finds %v", text, hits)
		}
	}
}

func TestEntriesComeBackAsTheyWere(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var entries []entry
	for id := int64(0); len(entries) < 1000; id += []int64{1, 1, 1, -1, 1 << 20}[random.IntN(5)] {
		entries = append(entries, entry{id, random.IntN(1 << random.IntN(17))})
	}
	if got := appendEntries(nil, encodeEntries(entries)); !slices.Equal(got, entries) {
		t.Errorf("got %v, want %v", got, entries)
	}
}
