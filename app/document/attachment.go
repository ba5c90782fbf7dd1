package document

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	// largeFile is the size above which a file waits in a line of its own, as the trigger for documents has it.
	largeFile = 1 << 20
	// pageImageInfix joins an attached file's key and a page's number, for the key of that page's picture.
	pageImageInfix = ".page"
)

// AttachedFiles returns the text files and documents of a chat's user messages, by message.
// It opens no file of a message that has only pictures.
func (l *Library) AttachedFiles(chats *chat.Store, session string) (map[string][]chat.Attachment, error) {
	ids, err := records.Strings(l.app, `
		SELECT id FROM messages WHERE session = ? AND files != '[]' AND role = 'user' AND EXISTS (
			SELECT 1 FROM json_each(files) file
			WHERE NOT EXISTS (SELECT 1 FROM json_each(?) ending WHERE file.value LIKE '%' || ending.value))`,
		session, records.JSONList(chat.ImageEndings))
	if err != nil {
		return nil, problem.Wrap(err, "look for attached files")
	}
	messages, err := records.ByIDs[chat.Message](l.app, ids)
	if err != nil {
		return nil, err
	}
	attached := map[string][]chat.Attachment{}
	for _, message := range messages {
		files, err := chats.Attachments(message)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if file.Kind == chat.TextFile || file.Kind == chat.DocumentFile {
				attached[message.Id] = append(attached[message.Id], file)
			}
		}
	}
	return attached, nil
}

// QueueAttachment has a message's file read, unless that has been done. Files are read only when a reply needs them.
func (l *Library) QueueAttachment(ctx context.Context, owner, message string, file chat.Attachment) error {
	known, err := l.attachedTexts(file.Key)
	if err != nil || len(known) > 0 {
		return err
	}
	params := dbx.Params{
		"key": file.Key, "message": message, "name": nameOf(file.Name), "owner": owner, "large": file.Size > largeFile,
	}
	err = l.writer(ctx, "attachments of "+owner)(func(tx dbx.Builder) error {
		return records.Execute(tx, params, `
			INSERT INTO document_texts (state, file, library, message, name, owner, large)
			SELECT 'queued', {:key}, {:key}, id, {:name}, {:owner}, {:large} FROM messages
			WHERE id = {:message}
				AND NOT EXISTS (SELECT 1 FROM document_texts WHERE library = {:key} AND state != 'dropped')`)
	})
	l.Wake()
	return problem.Wrap(err, "queue an attached file")
}

// AwaitAttachment returns a queued file's text once it is Ready or has Failed, and first calls
// waiting if that takes time. It returns problem.ErrNotFound if the message has been deleted.
func (l *Library) AwaitAttachment(ctx context.Context, key string, waiting func()) (Text, error) {
	for {
		ended := l.queue.nextEnd()
		texts, err := l.attachedTexts(key)
		switch {
		case err != nil:
			return Text{}, err
		case len(texts) == 0:
			return Text{}, problem.ErrNotFound
		case texts[0].State == Ready || texts[0].State == Failed:
			return texts[0], nil
		}
		waiting()
		select {
		case <-ended:
		case <-time.After(pollInterval): // for a delete
		case <-ctx.Done():
			return Text{}, context.Cause(ctx)
		}
	}
}

func (l *Library) attachedTexts(key string) ([]Text, error) {
	return findTexts(l.app.DB(), `library = {:key} AND state != 'dropped'`, dbx.Params{"key": key})
}

// Page is the text of a page, or of a whole file that has none. Then its Number is zero.
type Page struct {
	Number int
	Text   string
}

// Pages returns all of a text, without its empty pages.
func (l *Library) Pages(t Text) ([]Page, error) {
	passages, err := l.passagesFrom(t, 0, -1)
	return joinPassages(passages), err
}

// passagesFrom returns some of a text's passages in order. A negative limit is none.
func (l *Library) passagesFrom(t Text, position, limit int) (passages []passage, err error) {
	err = l.app.DB().NewQuery(`
		SELECT page, overlap, text FROM document_passages
		WHERE id >= {:from} AND id < {:end} ORDER BY id LIMIT {:limit}`).
		Bind(dbx.Params{"from": t.passageID(position), "end": t.passageID(1 << positionBits), "limit": limit}).
		All(&passages)
	return passages, problem.Wrap(err, "read a file's text")
}

// joinPassages puts pages together again. The very first passage keeps its overlap, as its context.
func joinPassages(passages []passage) (pages []Page) {
	var text strings.Builder
	for i, p := range passages {
		if i == 0 {
			p.Overlap = 0
		}
		text.WriteString(p.Text[p.Overlap:])
		if i+1 == len(passages) || passages[i+1].Page != p.Page {
			pages = append(pages, Page{p.Page, text.String()})
			text.Reset()
		}
	}
	return pages
}

// Opening returns a text's first passages, which serve for a question that matches none.
func (l *Library) Opening(t Text, count int) ([]Passage, error) {
	ids := make([]int64, count)
	for position := range ids {
		ids[position] = t.passageID(position)
	}
	return passagesByID(l.app.DB(), ids)
}

// PageImages returns pictures of a scan's first pages. They are kept in storage beside the file.
func (l *Library) PageImages(ctx context.Context, t Text, pages int) (images []chat.Attachment, err error) {
	err = l.withStorage(func(storage *filesystem.System) error {
		var missing []int
		for page := 1; page <= pages; page++ {
			image := chat.Attachment{
				Name:      fmt.Sprintf("%s, page %d", t.Name, page),
				Kind:      chat.ImageFile,
				MediaType: "image/jpeg",
				Key:       fmt.Sprint(t.File, pageImageInfix, page),
			}
			if stored, err := storage.Attributes(image.Key); err == nil {
				image.Size = int(stored.Size)
			} else {
				missing = append(missing, page)
			}
			images = append(images, image)
		}
		if len(missing) == 0 {
			return nil
		}

		rendered, err := l.render(ctx, t, missing)
		if err != nil {
			return err
		}
		for i, data := range rendered {
			image := &images[missing[i]-1]
			image.Size = len(data)
			if err := storage.Upload(data, image.Key); err != nil {
				return fmt.Errorf("store the picture of a page: %w", err)
			}
		}
		if err := t.checkState(l.app.DB()); errors.Is(err, errDropped) { // the purge may have been and gone
			return l.deleteFiles(t)
		}
		return nil
	})
	return images, err
}

func (l *Library) render(ctx context.Context, t Text, pages []int) (images [][]byte, err error) {
	err = l.withFile(t.File, func(content io.ReadSeeker) error {
		images, err = l.opts.Reader.Render(ctx, content, pages)
		return err
	})
	return images, err
}
