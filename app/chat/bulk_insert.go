package chat

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"
	validation "github.com/pocketbase/ozzo-validation/v4"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"
)

// bulkInserter stores the messages of one Edit that were said elsewhere, which
// come by the thousand. PocketBase's Save spends two thirds of its time on building
// the statement and on field hooks that only files need.
type bulkInserter struct {
	app, root core.App
	// inserts are by the columns that they fill. Most of a message's are empty, and left out.
	inserts map[string]*dbx.Query
	// ctx goes with the messages' events, and names their session.
	ctx context.Context
	// idStem starts each new id, so that a batch touches few pages of the indexes on ids.
	idStem string
}

type sessionKey struct{}

// insert saves a new message.
func (e *Edit) insert(message *Message) error {
	if len(message.GetUnsavedFiles("files")) > 0 { // from a superuser's form
		return e.app.Save(message)
	}
	if err := validate(e.app, message); err != nil {
		return err
	}
	if message.Task() != "" {
		return e.app.SaveNoValidate(message)
	}
	if e.bulk == nil {
		e.bulk = &bulkInserter{
			app: e.app, root: e.root, inserts: map[string]*dbx.Query{}, idStem: randomID()[:4],
			ctx: context.WithValue(context.Background(), sessionKey{}, e.Session),
		}
	}
	return e.bulk.write(message)
}

// write inserts a message and announces it after the commit, as Save would.
func (w *bulkInserter) write(message *Message) error {
	if message.Id == "" {
		message.Id = w.idStem + randomID()[len(w.idStem):]
	}
	now := types.NowDateTime()
	message.SetUpdated(now)
	if message.Created().IsZero() {
		message.SetCreated(now)
	}
	if err := w.insert(message); err != nil {
		return err
	}
	message.MarkAsNotNew()

	w.app.TxInfo().OnComplete(func(failure error) error {
		if failure != nil {
			return nil //nolint:nilerr // the transaction reports it
		}
		created := &core.ModelEvent{App: w.root, Context: w.ctx, Type: core.ModelEventTypeCreate}
		created.Model = message.Record
		return w.root.OnModelAfterCreateSuccess().Trigger(created)
	})
	return nil
}

func (w *bulkInserter) insert(message *Message) error {
	values, err := message.DBExport(w.app)
	if err != nil {
		return err
	}
	isEmpty := func(name string) bool { return values[name] == "" }
	columns := slices.DeleteFunc(message.Collection().Fields.FieldNames(), isEmpty)
	list := strings.Join(columns, "]], [[")
	if w.inserts[list] == nil {
		placeholders := "{:" + strings.Join(columns, "}, {:") + "}"
		w.inserts[list] = w.app.DB().NewQuery("INSERT INTO messages ([[" + list + "]]) VALUES (" + placeholders + ")")
	}
	_, err = w.inserts[list].Bind(values).Execute()
	return err
}

// validate is PocketBase's validation but for an id that is still to be made, and for
// the names of files that Upload has stored, which it would refuse.
func validate(app core.App, message *Message) error {
	for _, field := range message.Collection().Fields {
		name := field.GetName()
		if (name == "id" && message.Id == "") || name == "files" {
			continue
		}
		if err := field.ValidateValue(context.Background(), app, message.Record); err != nil {
			return validation.Errors{name: err}
		}
	}
	return nil
}

func randomID() string { return strings.ToLower(rand.Text()[:core.DefaultIdLength]) }
