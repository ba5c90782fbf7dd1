package document

import (
	"errors"
	"fmt"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// uploading is a state of a text that no document shows. The other is "dropped", in which a text waits
// for the purge. Triggers drop those of deleted documents and messages.
const uploading = "uploading"

// positionBits is the part of a passage's id that numbers it within its text.
const positionBits = 20

// errDropped ends the work on a file that has been deleted or replaced.
var errDropped = errors.New("the file is no longer wanted")

// Text is one reading of a file: a row of document_texts. Searches find its passages while it is Ready.
type Text struct {
	ID    int64
	State string
	// File is a key in storage.
	File    string
	Library string
	// Either Document or Message says whose file it is.
	Document, Message string
	Name, Owner       string
	Large             bool
	Attempts          int
	// Error says, in words for users, why it has Failed.
	Error string
	// Scanned counts those of the Pages that are pictures without text.
	Pages, Scanned int
	Bytes          int

	// These are set as it becomes Ready, and only its document stores them.
	passages        int
	assumedEncoding string
}

// IsScan reports whether the file has failed for having only pictures of pages.
func (t Text) IsScan() bool { return t.State == Failed && t.Scanned > 0 }

func (t Text) passageID(position int) int64 { return t.ID<<positionBits + int64(position) }

func textOf(passage int64) int64 { return passage >> positionBits }

func positionOf(passage int64) int { return int(passage & (1<<positionBits - 1)) }

func findTexts(db dbx.Builder, condition string, params dbx.Params) (texts []Text, err error) {
	err = db.NewQuery(`SELECT * FROM document_texts WHERE ` + condition).Bind(params).All(&texts)
	return texts, problem.Wrap(err, "look up the files' texts")
}

// checkState returns errDropped unless the stored text is still in the state that t has.
func (t Text) checkState(db dbx.Builder) error {
	var same bool
	err := db.NewQuery(`SELECT EXISTS (SELECT 1 FROM document_texts WHERE id = {:id} AND state = {:state})`).
		Bind(dbx.Params{"id": t.ID, "state": t.State}).Row(&same)
	if err == nil && !same {
		return errDropped
	}
	return err
}

// save writes what reading has changed.
func (t Text) save(tx dbx.Builder) error {
	_, err := tx.Update("document_texts", dbx.Params{
		"state": t.State, "attempts": t.Attempts, "error": t.Error,
		"pages": t.Pages, "scanned": t.Scanned, "bytes": t.Bytes,
	}, dbx.HashExp{"id": t.ID}).Execute()
	return problem.Wrap(err, "save the state of a file")
}

// abandon drops what has been stored of a reading, and leaves the file to a new text in t's state.
func (t Text) abandon(tx core.App) error {
	if err := t.save(tx.DB()); err != nil {
		return err
	}
	const columns = `state, file, library, document, message, name, owner, large, attempts, error, pages, scanned`
	err := records.Execute(tx.DB(), dbx.Params{"id": t.ID},
		`INSERT INTO document_texts (`+columns+`) SELECT `+columns+` FROM document_texts WHERE id = {:id}`,
		`UPDATE document_texts SET state = 'dropped', file = '' WHERE id = {:id}`)
	if err != nil {
		return fmt.Errorf("abandon a reading: %w", err)
	}
	return t.show(tx)
}

// show gives the text's state to its document, if it has one.
func (t Text) show(tx core.App) error {
	if t.Document == "" {
		return nil
	}
	d, err := records.ByID[Document](tx, t.Document)
	if err != nil {
		return err
	}
	d.setStatus(t.State, t.Error)
	if t.State == Ready {
		d.describe(t)
	}
	return problem.Wrap(tx.SaveNoValidate(d), "save the document's status")
}
