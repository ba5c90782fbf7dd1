package chat

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/extract"
)

// useUprightCopy points an attachment at a copy of its photo that is turned as its EXIF data says,
// which browsers follow and models do not. The copy is made once. It lies among PocketBase's
// thumbnails of the photo, so it is deleted with them, and the photo stays as it was sent.
func (s *Store) useUprightCopy(a *Attachment, photo storedFile) error {
	key := path.Join(path.Dir(a.Key), "thumbs_"+path.Base(a.Key), "upright.jpg")
	attributes, err := photo.storage.Attributes(key)
	if err == nil {
		a.Key, a.MediaType, a.Size = key, "image/jpeg", int(attributes.Size)
		return nil
	}
	if !errors.Is(err, filesystem.ErrNotFound) {
		return err
	}

	upright, err := s.opts.Reader.Upright(context.Background(), photo)
	if _, isDamaged := errors.AsType[*extract.Error](err); isDamaged {
		return nil // the model may still make something of it
	}
	if err != nil {
		return fmt.Errorf("turn the photo upright: %w", err)
	}
	if err := photo.storage.Upload(upright, key); err != nil {
		return fmt.Errorf("store the upright photo: %w", err)
	}
	// A purge that ran meanwhile has missed the copy.
	if remains, err := photo.storage.Exists(a.Key); err != nil || !remains {
		a.Kind = MissingFile
		return errors.Join(err, photo.storage.Delete(key))
	}
	a.Key, a.MediaType, a.Size = key, "image/jpeg", len(upright)
	return nil
}
