package bots

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/chat"
)

// sendPictures sends the files of a reply whose text is shown, from the first that has not gone out.
func (d *deliverer) sendPictures(ctx context.Context, reply *chat.Message) error {
	if reply == nil {
		return nil
	}
	files, err := d.chats.Attachments(reply)
	if err != nil {
		return err
	}
	for d.Pictures < len(files) {
		file := files[d.Pictures]
		err := d.sendPicture(ctx, file, partKey(d.ID+"-picture", d.Pictures))
		if refused, ok := errors.AsType[*RefusedError](err); ok {
			err = d.noteUnsent(file, refused)
		}
		if err != nil {
			return err
		}
		d.Pictures++
		if err := d.save(); err != nil {
			return err
		}
	}
	return nil
}

func (d *deliverer) sendPicture(ctx context.Context, file chat.Attachment, key string) error {
	if file.Kind == chat.MissingFile {
		return &RefusedError{Reason: "it is missing from storage"}
	}
	// An earlier attempt may have sent it without hearing so. If the bot may not look, it sends it again.
	id, err := d.messenger.Find(ctx, d.Place, key)
	if id != "" || err != nil && !isRefusal(err) {
		return err
	}
	if err := d.limiter.wait(ctx, d.messenger.RateLimits(d.Place, true)); err != nil {
		return err
	}
	stored, err := d.chats.OpenAttachment(file.Key)
	if err != nil {
		return err
	}
	defer stored.Close()
	data, err := io.ReadAll(stored)
	if err != nil {
		return fmt.Errorf("read a picture: %w", err)
	}
	return d.messenger.PostPicture(ctx, d.Place, Picture{Key: key, Name: file.Name, Data: data})
}

func (d *deliverer) noteUnsent(file chat.Attachment, refused *RefusedError) error {
	note := "I could not send the picture " + escapeMarkdown("“"+file.Name+"”: "+d.explain(refused)) + "."
	return d.transact(Update{Place: d.Place}, func(u *updateTx) error {
		return u.addDelivery(dbx.Params{"note": note})
	})
}
