package backup

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
)

// Deletes do not wait for a backup, so a file that the snapshot names may be gone by its turn.
// Then the snapshot follows the delete: the backup has a chat with all its files, or not at all.

// maxOpenAttachments bounds how many of a chat's attachments are open at once.
const maxOpenAttachments = 200

// attachment is a file that a row of one of the fileTables names.
type attachment struct{ Session, Source, Row, Name string }

func (f attachment) path() string { return path.Join(storage, folderOf(f.Source), f.Row, f.Name) }

func (a archive) addAttachments(app core.App, snapshot *snapshot) error {
	chats, err := snapshot.attachmentsByChat(a.ctx)
	if err != nil {
		return err
	}
	lost := 0
	for _, files := range chats {
		n, err := a.addChatFiles(app, snapshot, files)
		if err != nil {
			return err
		}
		lost += n
	}
	if lost > 0 && !app.Settings().S3.Enabled {
		app.Logger().Warn("Some attached files are missing from the storage, and so from the backup", "files", lost)
	}
	return nil
}

// addChatFiles adds one chat's files, and counts those that are missing though nobody deleted them.
func (a archive) addChatFiles(app core.App, snapshot *snapshot, files []attachment) (lost int, err error) {
	for group := range slices.Chunk(files, maxOpenAttachments) {
		// An open file can be read to its end even if it is deleted.
		opened, missing, err := a.open(group)
		if err != nil {
			return 0, errors.Join(err, opened.close())
		}
		chatDeleted, n, err := followDeletes(app.ConcurrentDB(), snapshot, missing)
		if err != nil || chatDeleted {
			return 0, errors.Join(err, opened.close())
		}
		lost += n
		if err := errors.Join(a.addOpened(opened), opened.close()); err != nil {
			return 0, err
		}
	}
	return lost, nil
}

// followDeletes takes out of the snapshot whatever explains the missing files of one chat.
func followDeletes(live dbx.Builder, snapshot *snapshot, missing []attachment) (chatDeleted bool, lost int, err error) {
	for _, file := range missing {
		var chatRemains, fileRemains bool
		err := live.NewQuery(`SELECT
			EXISTS (SELECT 1 FROM sessions WHERE id = {:session}),
			EXISTS (SELECT 1 FROM `+file.Source+` r, json_each(r.files) f WHERE r.id = {:row} AND f.value = {:name})`).
			Bind(dbx.Params{"session": file.Session, "row": file.Row, "name": file.Name}).
			Row(&chatRemains, &fileRemains)
		switch {
		case err != nil:
			return false, 0, err
		case !chatRemains:
			return true, 0, snapshot.deleteChat(file.Session)
		case fileRemains:
			lost++
		default:
			if err := snapshot.detach(file); err != nil {
				return false, 0, err
			}
		}
	}
	return false, lost, nil
}

// openFiles are files by their names in the archive.
type openFiles map[string]*os.File

// open opens attachments, each with the file in which PocketBase keeps its type.
func (a archive) open(files []attachment) (opened openFiles, missing []attachment, err error) {
	opened = openFiles{}
	for _, attached := range files {
		// The file with the type is opened first, since it is deleted last.
		for _, name := range []string{attached.path() + ".attrs", attached.path()} {
			file, err := os.Open(filepath.Join(a.dir, name))
			if err == nil {
				opened[name] = file
			} else if !errors.Is(err, fs.ErrNotExist) {
				return opened, nil, err
			}
		}
		if opened[attached.path()] == nil {
			missing = append(missing, attached)
		}
	}
	return opened, missing, nil
}

func (a archive) addOpened(files openFiles) error {
	for name, file := range files {
		if err := a.add(name, file); err != nil {
			return err
		}
	}
	return nil
}

func (files openFiles) close() (err error) {
	for _, file := range files {
		err = errors.Join(err, file.Close())
	}
	return err
}
