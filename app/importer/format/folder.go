package format

import (
	"cmp"
	"path"
	"strings"

	"github.com/chatkeep/chatkeep/app/export"
)

// Folder is the folder or project that a chat is in.
type Folder struct {
	// Key is the same in every export of this folder. It is empty for a chat that is in none.
	Key string
	// Name is empty if the export does not say it.
	Name string
}

// ChatkeepFolder is a folder of a Chatkeep export's list, as its chats name it.
func ChatkeepFolder(f export.Folder) Folder {
	return Folder{keyIn("Chatkeep", cmp.Or(f.ID, f.Name)), f.Name}
}

// readChatGPTProject tells a project from a custom GPT, which have their ids in the same fields.
func (d *draft) readChatGPTProject(chat object) {
	id := cmp.Or(chat["gizmo_id"].Str, chat["conversation_template_id"].Str)
	if strings.HasPrefix(id, "g-p-") || chat["gizmo_type"].Str == "snorlax" {
		d.Folder.Key = id
	} else if id != "" {
		d.count(customGPTs, 1)
	}
}

// claudeProject is empty in the exports that Claude itself makes, which do not link chats to
// projects. Files taken from its web API do.
func claudeProject(entry object, assets *Assets) Folder {
	project := entry["project"].Map()
	key := cmp.Or(entry["project_uuid"].Str, project["uuid"].Str, project["name"].Str)
	if key == "" {
		return Folder{}
	}
	if name := project["name"].Str; name != "" {
		return Folder{key, name}
	}
	return Folder{key, assets.projectNames()[key]}
}

// isProjectFile matches Claude's list of projects, and its later file for each.
func isProjectFile(name string) bool {
	return path.Base(name) == "projects.json" || (path.Base(path.Dir(name)) == "projects" && path.Ext(name) == ".json")
}

// readProjectNames gives each project's name by its id.
func readProjectNames(entries []File) map[string]string {
	names := map[string]string{}
	for _, entry := range entries {
		if !isProjectFile(entry.Name) {
			continue
		}
		for _, project := range ReadIndex(entry).Array() { // a lone object is a list of one
			names[strings.Clone(project.Get("uuid").Str)] = strings.Clone(project.Get("name").Str)
		}
	}
	return names
}
