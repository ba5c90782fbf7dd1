package chat

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/extract"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// CheckAttachments says why a message cannot have these files.
func CheckAttachments(files ...*filesystem.File) error {
	if len(files) > MaxFiles {
		return problem.Invalid("files", "a message can have at most %d files", MaxFiles)
	}
	for _, file := range files {
		if _, err := checkAttachment(file); err != nil {
			return err
		}
	}
	return nil
}

// noteFileNames keeps the names that the sender gave, since PocketBase reduces a
// stored file's name to lower-case ASCII, or to nothing.
func noteFileNames(message *Message, files []*filesystem.File) {
	if len(files) > 0 {
		message.SetData(fileNames(files))
	}
}

func fileNames(files []*filesystem.File) records.Fields {
	var names, encodings []string
	for _, file := range files {
		assumed, _ := checkAttachment(file)
		names, encodings = append(names, file.OriginalName), append(encodings, assumed)
	}
	data := records.Fields{"fileNames": names}
	if slices.Max(encodings) != "" {
		data["fileEncodings"] = encodings
	}
	return data
}

func checkAttachment(upload *filesystem.File) (assumedEncoding string, err error) {
	name := upload.OriginalName
	if upload.Size > MaxFileBytes {
		return "", problem.Invalid("files", "the file %q is larger than %d MB", name, MaxFileBytes>>20)
	}
	kind, assumedEncoding, err := readUpload(upload)
	switch {
	case errors.Is(err, ErrNotText):
		return "", problem.Invalid("files", "the file %q begins as text, but is damaged or mixes encodings", name)
	case err != nil:
		return "", fmt.Errorf("read the upload %q: %w", name, err)
	case kind == ImageFile && upload.Size > MaxImageBytes:
		return "", problem.Invalid("files", "the image %q is larger than %d MB", name, MaxImageBytes>>20)
	case kind == OtherFile:
		return "", unsupportedFile(name)
	}
	return assumedEncoding, nil
}

func readUpload(upload *filesystem.File) (kind FileKind, assumedEncoding string, err error) {
	file, err := upload.Reader.Open()
	if err != nil {
		return OtherFile, "", err
	}
	defer file.Close()
	content := bufio.NewReader(file)
	kind, _, err = sniff(upload.OriginalName, content)
	if err == nil && kind == TextFile {
		assumedEncoding, err = copyText(io.Discard, content)
	}
	return kind, assumedEncoding, err
}

func unsupportedFile(name string) error {
	refusal, _ := errors.AsType[*extract.Error](extract.Check(name, 0))
	if refusal != nil && refusal.Cause == extract.OldFormat {
		return problem.Invalid("files", "%q cannot be attached. %s", name, refusal.Message)
	}
	if hasImageName(name) {
		return problem.Invalid("files", "the file %q is named as an image, but is not a PNG, JPEG, WebP or GIF", name)
	}
	return problem.Invalid("files", "the file %q is not text, a PNG, JPEG, WebP or GIF image, "+
		"or a PDF, DOCX, XLSX, PPTX, ODT, EPUB or RTF document", name)
}
