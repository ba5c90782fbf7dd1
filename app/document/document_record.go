package document

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/records"
)

// Documents is the collection of the libraries' files.
const Documents = "documents"

// The statuses of a document, which are states of its text too.
const (
	Queued  = "queued"
	Reading = "reading"
	Ready   = "ready"
	Failed  = "failed"
)

// Document is a file in a workspace's or an agent's library.
type Document struct{ core.BaseRecordProxy }

// AsDocument gives a record of Documents its type.
func AsDocument(record *core.Record) *Document { return records.As[Document](record) }

func (*Document) CollectionName() string { return Documents }

func (d *Document) Name() string      { return d.GetString("name") }
func (d *Document) Workspace() string { return d.GetString("workspace") }
func (d *Document) Agent() string     { return d.GetString("agent") }
func (d *Document) Status() string    { return d.GetString("status") }
func (d *Document) Size() int64       { return int64(d.GetInt("size")) }

// FileKey is where its file is in storage.
func (d *Document) FileKey() string { return d.keyOf(d.GetString("file")) }

func (d *Document) keyOf(name string) string { return d.BaseFilesPath() + "/" + name }

// upload is the file that is about to be stored, or nil.
func (d *Document) upload() *filesystem.File {
	files := d.GetUnsavedFiles("file")
	if len(files) == 0 {
		return nil
	}
	return files[len(files)-1]
}

func (d *Document) setWorkspace(v string)      { d.SetRaw("workspace", v) }
func (d *Document) setAgent(v string)          { d.SetRaw("agent", v) }
func (d *Document) setOwner(v string)          { d.SetRaw("owner", v) }
func (d *Document) setName(v string)           { d.SetRaw("name", v) }
func (d *Document) setSize(v int64)            { d.SetRaw("size", float64(v)) }
func (d *Document) setFile(v *filesystem.File) { d.Set("file", v) }

func (d *Document) setStatus(status, failure string) {
	d.SetRaw("status", status)
	d.SetRaw("error", failure)
}

// describe takes the facts of the text that searches find.
func (d *Document) describe(t Text) {
	d.SetRaw("pages", float64(t.Pages))
	d.SetRaw("scannedPages", float64(t.Scanned))
	d.SetRaw("passages", float64(t.passages))
	d.SetRaw("assumedEncoding", t.assumedEncoding)
}

// keepAllButFile undoes what a request has written to the other fields.
func (d *Document) keepAllButFile() {
	stored := d.Original()
	for _, field := range d.Collection().Fields.FieldNames() {
		if field != "file" {
			d.SetRaw(field, stored.GetRaw(field))
		}
	}
	d.IgnoreUnchangedFields(true)
}
