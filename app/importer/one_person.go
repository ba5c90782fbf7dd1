package importer

import (
	"context"

	"github.com/chatkeep/chatkeep/app/importer/format"
)

const howToMoveIn = "an owner can give everyone their own account and chats from webui.db, " +
	"under Admin → Move in, or with: chatkeep import webui.db --everyone"

// checkOnePerson refuses an Open WebUI admin's export of everyone's chats before any of them is saved.
// It names people only by their ids there, so the chats cannot be given to their owners.
func (r *run) checkOnePerson(ctx context.Context) error {
	for _, document := range r.archive.documents {
		if holdsSeveralPeople(ctx, document) {
			return refusal("%.200s holds the chats of several people, and does not say who they are. "+
				"Each can import their own export, or %s", document.Name, howToMoveIn)
		}
	}
	return ctx.Err()
}

// holdsSeveralPeople leaves the file's faults for the import to report.
func holdsSeveralPeople(ctx context.Context, document format.File) bool {
	file, err := document.Open()
	if err != nil {
		return false
	}
	defer file.Close()
	entries := newSplitter(watchedReader{ctx, file, func(int) {}})
	first := ""
	for unnamed := 0; unnamed <= maxSkipped; {
		e, fault := entries.next()
		owner, isOther := format.OpenWebUIOwner(e.text)
		switch {
		case owner == "":
			unnamed++
		case first == "":
			first = owner
		case owner != first:
			return true
		}
		if fault != nil || isOther && first == "" { // other apps' files are not read twice
			break
		}
	}
	return false
}
