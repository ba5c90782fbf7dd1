package chat

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pocketbase/pocketbase/tools/filesystem"
	"github.com/pocketbase/pocketbase/tools/filesystem/blob"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// What a message can hold.
const (
	MaxFiles     = 10
	MaxFileBytes = 10 << 20
)

var imageTypes = []string{"image/png", "image/jpeg", "image/webp", "image/gif"}

// ErrNotText means that a file only begins like text.
var ErrNotText = errors.New("the file is not text")

// FileKind is what a file's first bytes show it to be, since its name and declared type are anyone's guess.
type FileKind int

// Imported messages may have other files, and a restored database may name files that are gone.
const (
	ImageFile FileKind = iota
	TextFile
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

// Attachments describes a message's files.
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
	a.Kind, a.MediaType, err = sniff(bufio.NewReader(file))
	return err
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
	return readText(file, a.Size)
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

func checkAttachments(files []*filesystem.File) error {
	if len(files) > MaxFiles {
		return problem.Invalid("files", "a message can have at most %d files", MaxFiles)
	}
	for _, file := range files {
		name := file.OriginalName
		if file.Size > MaxFileBytes {
			return problem.Invalid("files", "the file %q is larger than %d MB", name, MaxFileBytes>>20)
		}
		err := checkImageOrText(file)
		if errors.Is(err, ErrNotText) {
			return problem.Invalid("files",
				"the file %q is neither a PNG, JPEG, WebP or GIF image nor text saved as UTF-8", name)
		}
		if err != nil {
			return fmt.Errorf("read the upload %q: %w", name, err)
		}
	}
	return nil
}

func checkImageOrText(upload *filesystem.File) error {
	file, err := upload.Reader.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	content := bufio.NewReader(file)
	kind, _, err := sniff(content)
	switch {
	case err != nil || kind == ImageFile:
		return err
	case kind == OtherFile:
		return ErrNotText
	}
	_, err = readText(content, int(upload.Size))
	return err
}

// sniff looks at a file's beginning without consuming it.
func sniff(file *bufio.Reader) (kind FileKind, mediaType string, err error) {
	head, err := file.Peek(512) // all that DetectContentType considers
	if err != nil && !errors.Is(err, io.EOF) {
		return OtherFile, "", err
	}
	mediaType = http.DetectContentType(head)
	switch {
	case slices.Contains(imageTypes, mediaType):
		return ImageFile, mediaType, nil
	case mediaType == "application/pdf", slices.Contains(head, 0) && !strings.Contains(mediaType, "utf-16"):
		return OtherFile, "", nil
	default:
		return TextFile, "text/plain", nil
	}
}

// readText takes UTF-8, or UTF-16 with a byte order mark.
func readText(file io.Reader, size int) (string, error) {
	var text strings.Builder
	text.Grow(size)
	if _, err := io.Copy(&text, transform.NewReader(file, unicode.BOMOverride(transform.Nop))); err != nil {
		return "", err
	}
	if !utf8.ValidString(text.String()) || strings.ContainsRune(text.String(), 0) {
		return "", ErrNotText
	}
	return text.String(), nil
}

// noteFileNames keeps the names that the sender gave, since PocketBase reduces a
// stored file's name to lower-case ASCII, or to nothing.
func noteFileNames(message *Message, files []*filesystem.File) {
	var names []string
	for _, file := range files {
		names = append(names, file.OriginalName)
	}
	if names != nil {
		message.SetData(records.Fields{"fileNames": names})
	}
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
