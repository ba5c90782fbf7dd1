package movein

import (
	"cmp"
	"context"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/app/importer"
	"github.com/chatkeep/chatkeep/app/movein/webui"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const maxWorkspaceName = 200

var errNoFile = problem.Invalid("file", "its file is not among the uploads")

// moveKnowledge gives each agent the files that its model drew on. A knowledge base that
// its author finds in no agent becomes a workspace of theirs.
func (m *move) moveKnowledge(ctx context.Context) error {
	byID, given := map[string]webui.Knowledge{}, map[string]bool{}
	for _, k := range m.team.Knowledge {
		byID[k.ID] = k
	}
	for _, model := range m.team.Models {
		at := document.Place{Agent: m.agents[model.ID]}
		if at.Agent == "" {
			continue
		}
		var files []string
		for _, id := range model.Knowledge {
			// Whoever may use an agent may download its documents.
			if k, found := byID[id]; found && m.team.Covers(k.Audience, m.audienceOf(model)) {
				files = append(files, k.Files...)
				given[id] = given[id] || m.people[k.Author] == nil || m.mayUse(k.Author, model)
			} else if found {
				m.report.leaveOut("the knowledge %.200q of the model %.200q: some of its users could not read it",
					k.Name, model.Name)
			}
		}
		// A model's author writes its list of files, and could name anyone's in it.
		mayRead := func(upload *webui.Upload) bool {
			return slices.Contains(files, upload.ID) || upload.Owner == model.Author || m.team.IsAdmin(model.Author)
		}
		if err := m.fillLibrary(ctx, at, slices.Concat(files, model.Files), mayRead); err != nil {
			return err
		}
	}
	for _, k := range m.team.Knowledge {
		if given[k.ID] || len(k.Files) == 0 {
			continue
		}
		if err := m.moveToWorkspace(ctx, k); err != nil {
			return err
		}
	}
	return nil
}

// audienceOf is who may use a model's agent.
func (m *move) audienceOf(model *webui.Model) webui.Audience {
	if m.isOwn(model) {
		return webui.Audience{}.With(model.Author)
	}
	return model.Audience
}

func (m *move) moveToWorkspace(ctx context.Context, k webui.Knowledge) error {
	key, author := keyOf("knowledge", k.ID), m.people[k.Author]
	id, known, err := m.earlier(chat.Workspaces, key)
	if !known && err == nil && author != nil {
		name := cmp.Or(clip(k.Name, maxWorkspaceName), "Knowledge")
		m.report.note("the knowledge %q arrives as a workspace of %q, and only they can read it", name, author.email)
		id, err = m.add(key, func(tx core.App) (string, error) {
			workspace, err := records.New[chat.Workspace](tx)
			if err != nil {
				return "", err
			}
			workspace.SetOwner(author.ID)
			workspace.SetName(name)
			return save(tx, workspace)
		})
	}
	if err != nil {
		return problem.Wrap(err, "move the knowledge %.100q", k.Name)
	}
	if id == "" {
		m.report.Documents.Skipped += len(k.Files)
		m.report.leaveOut("the knowledge %.200q: its author has no account here, or has deleted its workspace", k.Name)
		return nil
	}
	return m.fillLibrary(ctx, document.Place{Workspace: id}, k.Files, func(*webui.Upload) bool { return true })
}

func (m *move) fillLibrary(
	ctx context.Context, at document.Place, files []string, mayRead func(*webui.Upload) bool,
) error {
	slices.Sort(files)
	for _, id := range slices.Compact(files) {
		upload, err := m.source.Upload(ctx, id)
		switch {
		case err != nil:
			return err
		case upload == nil:
			m.report.skip(&m.report.Documents, "document", id, "Open WebUI no longer has it")
		case !mayRead(upload):
			m.report.skip(&m.report.Documents, "document", upload.Name, "the model's author is not its owner")
		default:
			if err := m.moveDocument(ctx, at, upload); err != nil {
				return err
			}
		}
	}
	return nil
}

// moveDocument stores the file outside a transaction, which it would hold up. So the document's id
// follows from its key, and a move that was killed before it could remember the document finds it by that.
func (m *move) moveDocument(ctx context.Context, at document.Place, upload *webui.Upload) error {
	key, count := keyOf("document", at.Workspace, at.Agent, upload.ID), &m.report.Documents
	at.ID = key[:15]
	_, known, err := findMoved(m.app, key)
	if err != nil {
		return err
	}
	exists, err := m.exists(document.Documents, at.ID)
	switch {
	case err != nil:
		return err
	case exists:
		count.Existing++
	case known:
		m.report.countEarlier(count, "documents", "")
		return nil
	default:
		if refused, err := m.addDocument(ctx, at, upload); refused || err != nil {
			return err
		}
		count.Added++
	}
	m.usedUploads[upload.ID] = true
	if known {
		return nil
	}
	return m.link(key, at.ID)
}

// addDocument takes the text that Open WebUI read in a file, if the file itself is missing or not of a known format.
func (m *move) addDocument(ctx context.Context, at document.Place, upload *webui.Upload) (refused bool, err error) {
	fault := errNoFile
	if upload.Open != nil {
		fault = m.feed.AddDocument(at, upload.File)
	}
	if importer.IsRefusal(fault) {
		text, err := m.source.ExtractedText(ctx, upload)
		if err != nil {
			return false, err
		}
		if text.Open != nil {
			m.report.leaveOut("the file of the document %.200q, which arrives as text: %v", upload.Name, fault)
			fault = m.feed.AddDocument(at, text)
		}
	}
	if fault == nil {
		return false, nil
	}
	return true, m.report.skipRefused(&m.report.Documents, "document", upload.Name, fault)
}
