package documents

import (
	"cmp"
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/bench/measure"
)

type abstract struct{ ID, Title, Text string }

type claim struct {
	Text     string
	Relevant []string
}

// BenchmarkRetrieval takes the folder with corpus.jsonl.gz and queries.json from RETRIEVAL_SAMPLE,
// and the address of embedder.py, if that runs, from RETRIEVAL_EMBEDDER.
func BenchmarkRetrieval(b *testing.B) {
	corpus, claims := readSample(b)
	server := measure.StartTalkative(b)
	l := newLibrary(b, server)
	var took time.Duration
	talk := measure.TalkDuring(b, server.Member(), func() {
		took = l.fill(len(corpus), func(i int) (string, string) {
			return corpus[i].ID + ".txt", corpus[i].Title + "\n\n" + corpus[i].Text
		})
	})
	measure.Table("Small files", "All ready after", "Within two minutes")
	measure.Row("%d | %.0f s | %s", len(corpus), took.Seconds(), measure.Verdict(took < 2*time.Minute))
	measure.TalkTable()
	talk.Row("While they are uploaded and read")

	search := func(question string) []string {
		return l.user.SearchDocuments(l.workspace, question).OK().Strs("items.#.name")
	}
	byWords := meanNDCG(claims, search)
	measure.Table("Ranking", "nDCG@10", "Target")
	measure.Row("By words | %.3f | 0.70: %s", byWords, measure.Verdict(byWords >= 0.70))

	embedder := os.Getenv("RETRIEVAL_EMBEDDER")
	if embedder == "" {
		return
	}
	chooseEmbedder(b, server, embedder)
	byVectors, together := meanNDCG(claims, exactSearch(b, embedder, server.DB("data.db"))), meanNDCG(claims, search)
	measure.Row("By vectors alone, exact | %.3f | ", byVectors)
	measure.Row("Together | %.3f | better than both: %s", together, measure.Verdict(together > max(byWords, byVectors)))
}

func readSample(b *testing.B) (corpus []abstract, claims []claim) {
	dir := os.Getenv("RETRIEVAL_SAMPLE")
	if dir == "" {
		b.Skip("RETRIEVAL_SAMPLE names no folder")
	}
	if err := json.Unmarshal(measure.Must(os.ReadFile(filepath.Join(dir, "queries.json"))), &claims); err != nil {
		b.Fatal(err)
	}
	file := measure.Must(os.Open(filepath.Join(dir, "corpus.jsonl.gz")))
	defer file.Close()
	for lines := json.NewDecoder(measure.Must(gzip.NewReader(file))); lines.More(); {
		var next abstract
		if err := lines.Decode(&next); err != nil {
			b.Fatal(err)
		}
		corpus = append(corpus, next)
	}
	return corpus, claims
}

// meanNDCG scores the files of a search's first ten passages, each at its first place.
func meanNDCG(claims []claim, search func(question string) (names []string)) (mean float64) {
	gain := func(rank int) float64 { return 1 / math.Log2(float64(rank+2)) }
	for _, c := range claims {
		var ids []string
		for _, name := range search(c.Text) {
			if id := strings.TrimSuffix(name, ".txt"); !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
		var got, best float64
		for rank, id := range ids {
			if slices.Contains(c.Relevant, id) {
				got += gain(rank)
			}
		}
		for rank := range min(len(c.Relevant), 10) {
			best += gain(rank)
		}
		mean += got / best / float64(len(claims))
	}
	return mean
}

// exactSearch compares a question with each of the server's passages, by the model's own vectors.
func exactSearch(b *testing.B, embedder string, db *sql.DB) func(question string) []string {
	type passage struct {
		Name, Text string
		vector     []float32
		score      float32
	}
	var passages []passage
	err := dbx.NewFromDB(db, "sqlite3").
		NewQuery(`SELECT name, text FROM document_passages p JOIN document_texts t ON t.id = p.id >> 20`).All(&passages)
	if err != nil {
		b.Fatal(err)
	}
	embed := func(texts ...string) [][]float32 {
		return measure.Must(model.Embed(b.Context(), model.Provider{URL: embedder}, "any", texts))
	}
	var texts []string
	for _, p := range passages {
		texts = append(texts, strings.TrimSpace(p.Text))
	}
	for i, vector := range embed(texts...) {
		passages[i].vector = vector
	}

	return func(question string) (names []string) {
		asked := embed(question)[0]
		for i := range passages {
			passages[i].score = 0
			for dimension, x := range passages[i].vector {
				passages[i].score += x * asked[dimension]
			}
		}
		slices.SortFunc(passages, func(a, b passage) int { return cmp.Compare(b.score, a.score) })
		for _, p := range passages[:10] {
			names = append(names, p.Name)
		}
		return names
	}
}
