package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

func init() {
	migrations.Register(func(app core.App) error {
		users, err := app.FindCollectionByNameOrId("users")
		if err != nil {
			return fmt.Errorf("find users: %w", err)
		}
		folders := foldersCollection(users)
		if err := app.Save(folders); err != nil {
			return fmt.Errorf("save folders: %w", err)
		}

		sessions, err := app.FindCollectionByNameOrId("sessions")
		if err != nil {
			return fmt.Errorf("find sessions: %w", err)
		}
		sessions.Fields.Add(
			&core.RelationField{Name: "folder", CollectionId: folders.Id, MaxSelect: 1},
			&core.DateField{Name: "deleteAt"},
		)
		// It lists a folder's chats, and a workspace's chats that are in none, without reading the others.
		sessions.AddIndex("idx_sessions_folder", false, "folder, workspace, archived, quick, pinned, lastActivity", "")
		sessions.AddIndex("idx_sessions_deleteAt", false, "deleteAt", "deleteAt != ''")
		if err := app.Save(sessions); err != nil {
			return fmt.Errorf("save sessions: %w", err)
		}
		return nil
	}, nil)
}

func foldersCollection(users *core.Collection) *core.Collection {
	c := core.NewBaseCollection("folders", "folders_collection")
	c.Fields.Add(
		&core.TextField{Name: "name", Max: 200, Required: true},
		&core.RelationField{
			Name: "workspace", CollectionId: "workspaces_collection", MaxSelect: 1, CascadeDelete: true, Required: true,
		},
		&core.RelationField{Name: "owner", CollectionId: users.Id, MaxSelect: 1, CascadeDelete: true, Required: true},
		&core.TextField{Name: "importKey", Max: 300, Hidden: true},
		&core.AutodateField{Name: "created", OnCreate: true},
		&core.AutodateField{Name: "updated", OnCreate: true, OnUpdate: true},
	)
	c.AddIndex("idx_folders_workspace", false, "workspace", "")
	c.AddIndex("idx_folders_owner", false, "owner, importKey", "")

	const signedIn = `@request.auth.id != "" && ` +
		`(@request.auth.collectionName = "users" || @request.auth.collectionName = "keys")`
	const own = signedIn + ` && (owner = @request.auth.id)`
	c.ListRule, c.ViewRule, c.UpdateRule, c.DeleteRule = new(own), new(own), new(own), new(own)
	c.CreateRule = new(signedIn)
	return c
}
