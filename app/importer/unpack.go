package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/extract"
	"github.com/chatkeep/chatkeep/app/importer/format"
)

// maxHeldBytes is how much of a file is held in memory. A larger one is unpacked onto the disk.
const maxHeldBytes = 1 << 20

// fileLimits say how many files something can have, and how large each can be.
type fileLimits struct {
	holder string
	count  int
	bytes  int64
}

var (
	messageFiles  = fileLimits{"a message", chat.MaxFiles, chat.MaxFileBytes}
	resultFiles   = fileLimits{"a tool's result", 20, 64 << 20}
	documentFiles = fileLimits{"a document", 1, extract.MaxFileSize}
)

// load returns nil for a file that the export does not hold. A readError is a fault of this file alone.
func (r *run) load(file format.File, limits fileLimits, kept int) (*filesystem.File, error) {
	switch {
	case file.Open == nil:
		return nil, nil
	case kept == limits.count:
		return nil, readError{fmt.Errorf("%s can have at most %d files", limits.holder, limits.count)}
	case file.Size > limits.bytes:
		return nil, readError{fmt.Errorf("it is larger than %d MB", limits.bytes>>20)}
	}
	if err := r.archive.spend(file.Size); err != nil {
		return nil, err
	}
	content, err := file.Open()
	if err != nil {
		return nil, readError{err}
	}
	defer content.Close()
	loaded, err := r.unpack(content, path.Base(file.Name))
	if damaged, ok := errors.AsType[readError](err); ok {
		return nil, readError{fmt.Errorf("it is damaged (%w)", damaged.error)}
	}
	return loaded, err
}

func (r *run) unpack(content io.Reader, name string) (*filesystem.File, error) {
	start, err := io.ReadAll(io.LimitReader(content, maxHeldBytes))
	if err != nil {
		return nil, readError{err}
	}
	file, err := filesystem.NewFileFromBytes(start, name)
	if err != nil {
		return nil, readError{err}
	}
	if len(start) < maxHeldBytes {
		return file, nil
	}
	// One file is soon unpacked, so this is not interrupted.
	whole, err := r.unpacked.keep(context.Background(), io.MultiReader(bytes.NewReader(start), content))
	if err != nil {
		return nil, err
	}
	file.Reader, file.Size = unpackedFile{whole}, whole.Size()
	return file, nil
}

// unpackedFile lets PocketBase read a part of the scratch file, as often as it likes.
type unpackedFile struct{ *io.SectionReader }

func (f unpackedFile) Open() (io.ReadSeekCloser, error) {
	return unpackedFile{io.NewSectionReader(f.Outer())}, nil
}

func (unpackedFile) Close() error { return nil }
