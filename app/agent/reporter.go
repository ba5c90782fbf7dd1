package agent

import (
	"errors"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// FindOrAddReporter returns the id of the outside agent with this slug, which it adds if it is new.
func FindOrAddReporter(tx core.App, slug string) (id string, err error) {
	known, err := records.First[Agent](tx, dbx.HashExp{"slug": slug})
	switch {
	case errors.Is(err, problem.ErrNotFound):
	case err != nil:
		return "", err
	case known.IsOwn():
		return "", problem.Invalid("agent", "the slug %q is taken", slug)
	case known.Id != GuideID:
		return known.Id, nil
	default: // the guide goes when a model is connected, and would take these chats along
		known.SetSlug("built-in-" + slug)
		if err := tx.Save(known); err != nil {
			return "", err
		}
	}
	added, err := records.New[Agent](tx)
	if err != nil {
		return "", err
	}
	added.SetSlug(slug)
	err = tx.Save(added)
	return added.Id, err
}
