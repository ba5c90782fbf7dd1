package document

import (
	"context"
	"database/sql"
	"fmt"
	"path"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/document/index"
	"github.com/chatkeep/chatkeep/app/problem"
)

const (
	// MaxResults is the most passages that a search returns.
	MaxResults = index.MaxHits
	// questionBytes is how much of a long question counts: its start and its end, where people put what they ask.
	questionBytes = 1500
)

// Passage is a piece of a file's text.
type Passage struct {
	ID int64
	// Document is set for a library's file. An attached one has Message, and File is its key in storage.
	Document, Message, File string
	Name                    string
	// Page is zero in a file that has no pages.
	Page int
	Text string
	// Score is that of a passage which was searched for, as a part of the best one's.
	Score float32
}

// Source cites the passage, so that its file can be opened at its page.
func (p Passage) Source() chat.Source {
	source := chat.Source{Title: p.Name, Text: p.Text, Document: p.Document, Page: p.Page}
	if p.Message != "" {
		source.Message, source.File = p.Message, path.Base(p.File)
	}
	return source
}

// Question is a text to search for, with its vector if there is one.
type Question struct {
	text   string
	vector []float32
	model  index.Model
}

// Ask prepares a question. If there is no embedding model, or it fails, the search goes by words.
func (l *Library) Ask(ctx context.Context, text string) Question {
	text = strings.TrimSpace(strings.ToValidUTF8(text, " "))
	if len(text) > questionBytes {
		text = clip(text, questionBytes/2) + "\n" + text[runeStart(text, len(text)-questionBytes/2):]
	}
	q := Question{text: text}
	if text != "" {
		q.vector, q.model = l.embedder.embedQuestion(ctx, text)
	}
	return q
}

// Search returns the passages that best answer a question, best first.
func (l *Library) Search(ctx context.Context, scope Scope, q Question, limit int) (found []Passage, err error) {
	db := l.app.ConcurrentDB().(*dbx.DB)
	err = db.TransactionalContext(ctx, &sql.TxOptions{ReadOnly: true}, func(tx *dbx.Tx) error {
		isHidden, err := hiddenPassages(tx, scope)
		if err != nil {
			return err
		}
		query := index.Query{Libraries: scope, Text: q.text, Vector: q.vector, Model: q.model, IsHidden: isHidden}
		hits, err := index.Search(tx, query)
		if err != nil {
			return err
		}
		found, err = passagesHit(tx, hits[:min(limit, len(hits))])
		return err
	})
	return found, problem.Wrap(err, "search the documents")
}

// hiddenPassages tells those that are in the index though their text is not whole yet, or deleted.
func hiddenPassages(db dbx.Builder, scope Scope) (func(passage int64) bool, error) {
	var ids []int64
	err := db.NewQuery(`SELECT id FROM document_texts WHERE ` + inScope + ` AND state IN ('reading', 'dropped')`).
		Bind(scope.params()).Column(&ids)
	hidden := map[int64]bool{}
	for _, id := range ids {
		hidden[id] = true
	}
	return func(passage int64) bool { return hidden[textOf(passage)] }, err
}

func passagesHit(db dbx.Builder, hits []index.Hit) ([]Passage, error) {
	ids, scores := make([]int64, len(hits)), map[int64]float32{}
	for i, hit := range hits {
		ids[i], scores[hit.Passage] = hit.Passage, hit.Score/hits[0].Score
	}
	passages, err := passagesByID(db, ids)
	for i, p := range passages {
		passages[i].Score = scores[p.ID]
	}
	return passages, err
}

// passagesByID keeps the order of the ids, and passes over what has been deleted.
func passagesByID(db dbx.Builder, ids []int64) (passages []Passage, err error) {
	query := fmt.Sprintf(`
		SELECT p.id, p.page, p.text, t.document, t.message, t.file, t.name
		FROM json_each({:ids}) j
		CROSS JOIN document_passages p ON p.id = j.value
		CROSS JOIN document_texts t ON t.id = p.id >> %d AND t.state != 'dropped'
		ORDER BY j.key`, positionBits)
	err = db.NewQuery(query).Bind(dbx.Params{"ids": types.JSONArray[int64](ids)}).All(&passages)
	for i, p := range passages {
		passages[i].Text = strings.TrimSpace(p.Text)
	}
	return passages, problem.Wrap(err, "read passages")
}
