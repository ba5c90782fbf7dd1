package document

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/extract"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const maxNameBytes = 1000

const errNotEditor = problem.ForbiddenError("only admins can add documents to a shared agent")

// PrepareNew checks that the actor may add a document to the library that it names, and sets the server's fields.
func PrepareNew(app core.App, actor access.Actor, d *Document) error {
	owner := actor.ID
	switch {
	case (d.Workspace() == "") == (d.Agent() == ""):
		return problem.Invalid("workspace", "a document belongs either to a workspace or to an agent; name one")
	case d.Agent() != "":
		if err := checkEditor(app, actor, d.Agent()); err != nil {
			return err
		}
	default:
		var err error
		owner, err = workspaceOwner(app, actor, d.Workspace())
		if err != nil {
			return problem.NotFoundAsInvalid(err, "workspace", "there is no such workspace")
		}
	}
	if d.upload() == nil {
		return problem.Invalid("file", "a document needs a file")
	}
	d.setOwner(owner)
	d.describe(Text{})
	return d.queueUpload()
}

// checkEditor answers for someone else's own agent as for one that does not exist.
func checkEditor(app core.App, actor access.Actor, agentID string) error {
	found, err := records.ByID[agent.Agent](app, agentID)
	if err == nil && found.IsOwn() {
		if found.Owner() == actor.ID || actor == access.Server {
			return nil
		}
		err = problem.ErrNotFound
	}
	if problem.IgnoreNotFound(err) == nil && !actor.IsAdmin() {
		return errNotEditor
	}
	return problem.NotFoundAsInvalid(err, "agent", "there is no such agent")
}

// PrepareChange lets an update replace the file, and nothing else.
func PrepareChange(d *Document) error {
	d.keepAllButFile()
	if d.upload() == nil {
		return nil
	}
	return d.queueUpload()
}

// CheckReplacement reads the file that is to replace a readable one, which is deleted as soon as the change is saved.
func (l *Library) CheckReplacement(ctx context.Context, app core.App, d *Document) error {
	file := d.upload()
	if file == nil || AsDocument(d.Original()).Status() == Failed {
		return nil
	}
	if app.IsTransactional() { // nobody else could write meanwhile
		return problem.Invalid("file", "a document cannot be replaced in a batch")
	}
	content, err := file.Reader.Open()
	if err != nil {
		return fmt.Errorf("open the upload: %w", err)
	}
	defer content.Close()
	_, err = l.opts.Reader.Read(ctx, d.Name(), content)
	if fault, isFault := errors.AsType[*extract.Error](err); isFault {
		return problem.Invalid("file", "%s", fault.Message)
	}
	return problem.Wrap(err, "read the upload")
}

// queueUpload describes the new file. A trigger queues it along with the record's write.
func (d *Document) queueUpload() error {
	file := d.upload()
	if err := CheckFormat(file); err != nil {
		return err
	}
	d.setName(nameOf(file.OriginalName))
	d.setSize(file.Size)
	d.setStatus(Queued, "")
	return nil
}

// nameOf keeps the end of a name that is too long, since that tells the format.
func nameOf(given string) string {
	return strings.ToValidUTF8(given[max(0, len(given)-maxNameBytes):], "")
}

// CheckFormat takes the known formats, and text under any name.
func CheckFormat(file *filesystem.File) error {
	fault, refused := errors.AsType[*extract.Error](extract.Check(file.OriginalName, file.Size))
	if !refused {
		return nil
	}
	if fault.Cause == extract.Unsupported {
		text, err := isText(file)
		if err != nil || text {
			return problem.Wrap(err, "read the upload")
		}
	}
	return problem.Invalid("file", "%s", fault.Message)
}

func isText(file *filesystem.File) (bool, error) {
	content, err := file.Reader.Open()
	if err != nil {
		return false, err
	}
	defer content.Close()
	head, err := io.ReadAll(io.LimitReader(content, 512)) // all that DetectContentType considers
	return strings.HasPrefix(http.DetectContentType(head), "text/"), err
}

// NoteUpload lists a file that is about to be stored, so that it is deleted if its record never is.
func NoteUpload(app core.App, d *Document) error {
	file := d.upload()
	if file == nil {
		return nil
	}
	_, err := app.DB().Insert("document_texts", dbx.Params{"state": uploading, "file": d.keyOf(file.Name)}).Execute()
	return problem.Wrap(err, "note the upload")
}

// Place is where a new document goes: to a workspace or an agent, under an id that is random if it is empty.
type Place struct{ ID, Workspace, Agent string }

// Add puts a file in a library, on the server's own authority.
func Add(app core.App, at Place, file *filesystem.File) (*Document, error) {
	d, err := records.New[Document](app)
	if err != nil {
		return nil, err
	}
	d.Id = at.ID
	d.setWorkspace(at.Workspace)
	d.setAgent(at.Agent)
	d.setFile(file)
	if err := PrepareNew(app, access.Server, d); err != nil {
		return nil, err
	}
	if err := app.Save(d); err != nil {
		return nil, fmt.Errorf("save the document: %w", err)
	}
	return d, nil
}

// OwnedBy lists the documents of a user's workspaces, oldest first.
func OwnedBy(app core.App, user string) ([]*Document, error) {
	return records.All[Document](app, dbx.HashExp{"owner": user, "agent": ""}, "rowid")
}

// OfAgent lists the documents of an agent's library, oldest first.
func OfAgent(app core.App, agentID string) ([]*Document, error) {
	return records.All[Document](app, dbx.HashExp{"agent": agentID}, "rowid")
}

// workspaceOwner returns problem.ErrNotFound for a workspace that the actor may not use. Not even admins use others'.
func workspaceOwner(app core.App, actor access.Actor, id string) (string, error) {
	workspace, err := records.ByID[chat.Workspace](app, id)
	if err != nil {
		return "", err
	}
	if actor != access.Server && workspace.Owner() != actor.ID {
		return "", problem.ErrNotFound
	}
	return workspace.Owner(), nil
}
