package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

const documentTables = `
	-- One reading of a file: a document's, or one attached to a message. The queued rows are the queue.
	CREATE TABLE document_texts (
		id       INTEGER PRIMARY KEY AUTOINCREMENT,
		state    TEXT NOT NULL,             -- uploading, queued, reading, ready, failed or dropped
		file     TEXT NOT NULL,             -- its key in storage
		library  TEXT NOT NULL DEFAULT '',  -- workspace/ID, agent/ID, or an attached file's key
		document TEXT NOT NULL DEFAULT '',
		message  TEXT NOT NULL DEFAULT '',
		name     TEXT NOT NULL DEFAULT '',
		owner    TEXT NOT NULL DEFAULT '',
		large    BOOLEAN NOT NULL DEFAULT FALSE,
		attempts INTEGER NOT NULL DEFAULT 0,
		error    TEXT NOT NULL DEFAULT '',
		pages    INTEGER NOT NULL DEFAULT 0,
		scanned  INTEGER NOT NULL DEFAULT 0, -- pages with a picture and no text
		bytes    INTEGER NOT NULL DEFAULT 0, -- of text
		created  INTEGER NOT NULL DEFAULT (unixepoch()));
	CREATE INDEX idx_document_texts_queue ON document_texts (state, owner, large, message != '');
	CREATE INDEX idx_document_texts_library ON document_texts (library, state);
	CREATE INDEX idx_document_texts_document ON document_texts (document);
	CREATE INDEX idx_document_texts_message ON document_texts (message);

	-- A passage's id is its text's id shifted by 20 bits, plus its position.
	CREATE TABLE document_passages (
		id INTEGER PRIMARY KEY, page INTEGER NOT NULL, overlap INTEGER NOT NULL, text TEXT NOT NULL);
	CREATE TABLE document_vectors (passage INTEGER PRIMARY KEY, model INTEGER NOT NULL, vector BLOB NOT NULL);

	-- The ranked index. app/document/index describes the blobs.
	CREATE TABLE document_segments (
		id        INTEGER PRIMARY KEY AUTOINCREMENT,
		library   TEXT NOT NULL,
		size      INTEGER NOT NULL,           -- in passages
		length    INTEGER NOT NULL,           -- in terms
		languages INTEGER NOT NULL,
		buckets   INTEGER NOT NULL,
		model     INTEGER NOT NULL DEFAULT 0, -- of its sketch
		embedded  INTEGER NOT NULL DEFAULT 0, -- passages that this model is done with
		passages  BLOB NOT NULL);
	CREATE INDEX idx_document_segments_library ON document_segments (library, size);
	CREATE INDEX idx_document_segments_embedded ON document_segments (size, model, embedded);
	CREATE TABLE document_postings (id INTEGER PRIMARY KEY, bucket BLOB NOT NULL);
	CREATE TABLE document_sketches (segment INTEGER PRIMARY KEY, sketch BLOB NOT NULL);

	-- One row: the embedding model that an admin has chosen.
	CREATE TABLE document_settings (provider TEXT NOT NULL, model TEXT NOT NULL);
	INSERT INTO document_settings VALUES ('', '');

	-- What a reply was given, as JSON.
	CREATE TABLE document_plans (task TEXT PRIMARY KEY NOT NULL, plan TEXT NOT NULL);`

// A file of over 1 MB waits in a line of its own.
const queueDocument = `
	DELETE FROM document_texts WHERE state = 'uploading' AND file = 'documents_collection/' || new.id || '/' || new.file;
	INSERT INTO document_texts (state, file, library, document, name, owner, large) VALUES (
		'queued', 'documents_collection/' || new.id || '/' || new.file,
		iif(new.agent = '', 'workspace/' || new.workspace, 'agent/' || new.agent),
		new.id, new.name, new.owner, new.size > 1048576);`

// Triggers keep the texts in step with every way of writing: the API, commands, purges and a backup's copy.
// Those that delete documents leave nothing to PocketBase's cascade, which would load each record.
const documentTriggers = `
	CREATE TRIGGER text_of_new_document AFTER INSERT ON documents BEGIN` + queueDocument + `
	END;
	CREATE TRIGGER text_of_replaced_document AFTER UPDATE OF file ON documents WHEN new.file != old.file BEGIN
		UPDATE document_texts SET state = 'dropped' WHERE document = old.id AND state != 'ready';` + queueDocument + `
	END;
	CREATE TRIGGER texts_of_deleted_document AFTER DELETE ON documents BEGIN
		UPDATE document_texts SET state = 'dropped' WHERE document = old.id;
	END;
	CREATE TRIGGER texts_of_deleted_message AFTER DELETE ON messages WHEN old.files != '[]' BEGIN
		UPDATE document_texts SET state = 'dropped' WHERE message = old.id;
	END;
	CREATE TRIGGER texts_of_changed_message AFTER UPDATE OF files ON messages WHEN new.files != old.files BEGIN
		UPDATE document_texts SET state = 'dropped' WHERE message = old.id;
	END;
	CREATE TRIGGER plan_of_deleted_task AFTER DELETE ON tasks BEGIN
		DELETE FROM document_plans WHERE task = old.id;
	END;
	CREATE TRIGGER documents_of_deleted_workspace AFTER DELETE ON workspaces BEGIN
		DELETE FROM documents WHERE workspace = old.id;
	END;
	CREATE TRIGGER documents_of_deleted_agent AFTER DELETE ON agents BEGIN
		DELETE FROM documents WHERE agent = old.id;
	END;
	CREATE TRIGGER documents_of_deleted_user AFTER DELETE ON users BEGIN
		DELETE FROM documents WHERE owner = old.id AND agent = '';
		UPDATE documents SET owner = '' WHERE owner = old.id;
	END;`

func init() {
	migrations.Register(func(app core.App) error {
		users, err := app.FindCollectionByNameOrId("users")
		if err != nil {
			return fmt.Errorf("find users: %w", err)
		}
		if err := app.Save(documentsCollection(users.Id)); err != nil {
			return fmt.Errorf("save documents: %w", err)
		}

		messages, err := app.FindCollectionByNameOrId("messages")
		if err != nil {
			return fmt.Errorf("find messages: %w", err)
		}
		messages.AddIndex("idx_messages_files", false, "session", "files != '[]'")
		if err := app.Save(messages); err != nil {
			return fmt.Errorf("index the messages that have files: %w", err)
		}

		_, err = app.DB().NewQuery(documentTables + documentTriggers).Execute()
		return err
	}, nil)
}

func documentsCollection(users string) *core.Collection {
	c := core.NewBaseCollection("documents", "documents_collection")
	c.Fields.Add(
		&core.FileField{Name: "file", Required: true, MaxSelect: 1, MaxSize: 100 << 20, Protected: true},
		&core.RelationField{Name: "workspace", CollectionId: "workspaces_collection", MaxSelect: 1},
		&core.RelationField{Name: "agent", CollectionId: "agents_collection", MaxSelect: 1},
		&core.RelationField{Name: "owner", CollectionId: users, MaxSelect: 1},
		&core.TextField{Name: "name", Max: 1000},
		&core.SelectField{Name: "status", Values: []string{"queued", "reading", "ready", "failed"}, MaxSelect: 1},
		&core.TextField{Name: "error", Max: 5000},
	)
	for _, name := range []string{"size", "pages", "scannedPages", "passages"} {
		c.Fields.Add(&core.NumberField{Name: name, OnlyInt: true})
	}
	c.Fields.Add(
		&core.AutodateField{Name: "created", OnCreate: true},
		&core.AutodateField{Name: "updated", OnCreate: true, OnUpdate: true},
	)
	c.AddIndex("idx_documents_workspace", false, "workspace, status", "")
	c.AddIndex("idx_documents_agent", false, "agent, status", "")
	c.AddIndex("idx_documents_owner", false, "owner", "")

	const (
		signedIn = `@request.auth.id != "" && @request.auth.collectionName = "users"`
		isAdmin  = `@request.auth.role = "admin" || @request.auth.role = "owner"`
		own      = `workspace != "" && owner = @request.auth.id`
		canReply = `agent.provider != "" || agent.guide = true`
	)
	c.ListRule = new(signedIn + ` && ((` + own + `) || (agent != "" && (` + isAdmin + ` || ` + canReply + `)))`)
	c.UpdateRule = new(signedIn + ` && ((` + own + `) || (agent != "" && (` + isAdmin + `)))`)
	c.ViewRule, c.CreateRule, c.DeleteRule = c.ListRule, new(signedIn), c.UpdateRule
	return c
}
