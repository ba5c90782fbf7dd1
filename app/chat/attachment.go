package chat

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/tools/filesystem"
	"github.com/pocketbase/pocketbase/tools/filesystem/blob"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/chatkeep/chatkeep/app/extract"
	"github.com/chatkeep/chatkeep/app/plaintext"
)

// What a message can hold.
const (
	MaxFiles      = 10
	MaxFileBytes  = extract.MaxFileSize
	MaxImageBytes = 10 << 20
)

var imageTypes = []string{"image/png", "image/jpeg", "image/webp", "image/gif"}

// ImageEndings are those of the names under which no document is attached.
var ImageEndings = []string{".png", ".jpg", ".jpeg", ".gif", ".webp"}

// ErrNotText means that a file only begins like text.
var ErrNotText = errors.New("the file is not text")

// FileKind is what a file's first bytes show it to be, since its declared type is anyone's guess.
type FileKind int

// Imported messages may have other files, and a restored database may name files that are gone.
const (
	ImageFile FileKind = iota
	TextFile
	// DocumentFile is a PDF, say, which only package extract can read.
	DocumentFile
	OtherFile
	MissingFile
)

// Attachment describes a message's file, which stays in storage until it is needed.
type Attachment struct {
	Name      string
	Kind      FileKind
	MediaType string // of an image or text
	Key       string // in storage
	Size      int
}

// Attachments describes a message's files as a model is to get them.
func (s *Store) Attachments(message *Message) ([]Attachment, error) {
	var attachments []Attachment
	for i, name := range message.Files() {
		attachment := Attachment{Name: message.FileTitle(i), Key: message.fileKey(name)}
		if err := s.inspect(&attachment); err != nil {
			return nil, fmt.Errorf("read the attachment %s: %w", attachment.Name, err)
		}
		attachments = append(attachments, attachment)
	}
	return attachments, nil
}

func (s *Store) inspect(a *Attachment) error {
	file, err := s.openStored(a.Key)
	if errors.Is(err, filesystem.ErrNotFound) {
		a.Kind = MissingFile
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	a.Size = int(file.Size())
	a.Kind, a.MediaType, err = sniff(a.Name, bufio.NewReader(file))
	if err != nil || a.Kind != ImageFile || s.opts.Reader == nil {
		return err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil || !extract.IsTurned(file) {
		return err
	}
	return s.useUprightCopy(a, file)
}

// OpenAttachment reads a file by its Key.
func (s *Store) OpenAttachment(key string) (io.ReadCloser, error) {
	file, err := s.openStored(key)
	if err != nil {
		return nil, fmt.Errorf("open an attachment: %w", err)
	}
	return file, nil
}

// AttachmentText returns a TextFile as UTF-8, or ErrNotText.
func (s *Store) AttachmentText(a Attachment) (string, error) {
	file, err := s.OpenAttachment(a.Key)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var text strings.Builder
	text.Grow(a.Size)
	_, err = copyText(&text, file)
	return text.String(), err
}

// storedFile closes its storage along with itself.
type storedFile struct {
	*blob.Reader
	storage *filesystem.System
}

func (f storedFile) Close() error { return errors.Join(f.Reader.Close(), f.storage.Close()) }

func (s *Store) openStored(key string) (storedFile, error) {
	storage, err := s.app.NewFilesystem()
	if err != nil {
		return storedFile{}, err
	}
	reader, err := storage.GetReader(key)
	if err != nil {
		return storedFile{}, errors.Join(err, storage.Close())
	}
	return storedFile{reader, storage}, nil
}

// sniff looks at a file's beginning without consuming it.
func sniff(name string, file *bufio.Reader) (kind FileKind, mediaType string, err error) {
	head, err := file.Peek(1024)
	if err != nil && !errors.Is(err, io.EOF) {
		return OtherFile, "", err
	}
	mediaType = http.DetectContentType(head)
	isBinary := slices.Contains(head, 0) && !strings.Contains(mediaType, "utf-16")
	isDocument := extract.IsDocument(name, head)
	switch {
	case slices.Contains(imageTypes, mediaType):
		return ImageFile, mediaType, nil
	case isDocument && !hasImageName(name): // a reply does not look for documents under such names
		return DocumentFile, "", nil
	case isDocument, isBinary:
		return OtherFile, "", nil
	default:
		return TextFile, "text/plain", nil
	}
}

func hasImageName(name string) bool {
	return slices.Contains(ImageEndings, strings.ToLower(path.Ext(name)))
}

// copyText writes a file as UTF-8, and names its encoding if that had to be assumed.
func copyText(to io.Writer, file io.Reader) (assumed string, err error) {
	text := plaintext.NewReader(file)
	_, err = io.Copy(textOnly{to}, transform.NewReader(text, encoding.UTF8Validator))
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = ErrNotText
	}
	return text.Assumed(), err
}

// textOnly refuses the zero byte, which no text has.
type textOnly struct{ io.Writer }

func (w textOnly) Write(p []byte) (int, error) {
	if bytes.IndexByte(p, 0) >= 0 {
		return 0, ErrNotText
	}
	return w.Writer.Write(p)
}

// FileTitle is the name that the sender gave to a message's i-th file or, failing
// that, its stored name without the random suffix that PocketBase adds.
func (m *Message) FileTitle(i int) string {
	files := m.Files()
	given := gjson.Get(m.Data(), "fileNames").Array()
	if len(given) == len(files) {
		return given[i].String()
	}
	stored := files[i]
	if suffix := strings.LastIndexByte(stored, '_'); suffix > 0 {
		return stored[:suffix] + path.Ext(stored)
	}
	return stored
}
