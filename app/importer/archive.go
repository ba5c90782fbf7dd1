package importer

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/app/importer/format"
)

const (
	// MaxFileBytes is the size of the largest file that can be imported.
	MaxFileBytes = 16 << 30
	// An archive may unpack to twice its size, and spareBytes more.
	spareBytes = 4 << 30
	maxNesting = 4
	// maxDirectoryBytes bounds a zip's list of entries, which is held in memory.
	maxDirectoryBytes = 48 << 20
)

var (
	// ErrTooLarge refuses a file past MaxFileBytes.
	ErrTooLarge = refusal("the file is larger than the limit of %d GB", MaxFileBytes>>30)

	errUnpacksTooFar = refusal(
		"the zip unpacks to more than the limit, which is twice its own size plus %d GB",
		spareBytes>>30,
	)
	errTooManyEntries = refusal(
		"the zip holds too many files: their list is larger than the limit of %d MB",
		maxDirectoryBytes>>20,
	)
	errDamagedZip = refusal("the zip is damaged or incomplete; download it again")

	// chatFile matches the files that hold nothing but chats.
	chatFile = regexp.MustCompile(`(^|/)(conversations(-\d+)?|chat)\.json$`)
	// sideFile matches macOS's notes on files, and attachments, which may be JSON or zips themselves.
	sideFile = regexp.MustCompile(`(^|/)(\._[^/]*|file[-_][A-Za-z0-9]{20,}[^/]*|files/[a-z0-9]{15}/[^/]+)$`)
)

// archive is what a file holds, with the zips inside it opened. Entries are named
// by their paths, which are never used on a disk.
type archive struct {
	scratch     *scratch
	entries     []format.File
	documents   []format.File // the entries that may hold chats
	libraries   []format.File // the lists of a Chatkeep export's documents
	folderLists []format.File // those of its folders
	savedLists  []format.File // those of its prompts and own agents
	faults      []string      // what could not be opened, and why

	room          int64 // how much more may be unpacked
	directoryRoom int
}

// open looks at the content of the file, since its name may say anything.
func (a *archive) open(ctx context.Context, name string, file *io.SectionReader) error {
	if file.Size() > MaxFileBytes {
		return ErrTooLarge
	}
	a.room, a.directoryRoom = 2*file.Size()+spareBytes, maxDirectoryBytes
	if !isZip(file) {
		a.documents = []format.File{{Name: name, Size: file.Size(), Open: func() (io.ReadCloser, error) {
			return io.NopCloser(io.NewSectionReader(file, 0, file.Size())), nil
		}}}
		return nil
	}
	if err := a.openZip(ctx, name, "", file, 1); err != nil {
		return err
	}
	a.checkShards()
	return nil
}

func isZip(file io.ReaderAt) bool {
	magic := make([]byte, 2)
	n, _ := file.ReadAt(magic, 0)
	return string(magic[:n]) == "PK"
}

// spend takes from what may be unpacked. It goes by declared sizes, which the zip reader enforces.
func (a *archive) spend(size int64) error {
	if size < 0 || size > a.room {
		return errUnpacksTooFar
	}
	a.room -= size
	return nil
}

func (a *archive) fault(name string, cause any) {
	a.faults = append(a.faults, fmt.Sprintf("%s: %v", name, cause))
}

// OpenZip reads a zip's list of files, within the limit for that. An error is a problem.InvalidError.
func OpenZip(file *io.SectionReader) (*zip.Reader, error) {
	z, err := readDirectory(file, new(maxDirectoryBytes))
	if err != nil && !errors.Is(err, errTooManyEntries) {
		err = errDamagedZip
	}
	return z, err
}

func readDirectory(file *io.SectionReader, room *int) (*zip.Reader, error) {
	directory := &meteredReader{file, room}
	defer func() { directory.room = nil }()
	return zip.NewReader(directory, file.Size())
}

func (a *archive) openZip(ctx context.Context, name, folder string, file *io.SectionReader, depth int) error {
	z, err := readDirectory(file, &a.directoryRoom)
	if errors.Is(err, errTooManyEntries) {
		return err
	}
	if err != nil {
		a.fault(name, errDamagedZip)
		return nil //nolint:nilerr // the fault is reported, and the other files are still read
	}

	for _, f := range z.File {
		entry := format.File{
			Name: path.Join(folder, strings.ReplaceAll(f.Name, `\`, "/")),
			Size: int64(f.UncompressedSize64),
			Open: func() (io.ReadCloser, error) { return openEntry(f) },
		}
		if f.FileInfo().IsDir() {
			continue
		}
		a.entries = append(a.entries, entry)
		switch kind := strings.ToLower(path.Ext(entry.Name)); {
		case sideFile.MatchString(entry.Name):
		case strings.HasSuffix("/"+entry.Name, "/"+export.SavedPath):
			a.savedLists, err = append(a.savedLists, entry), a.spend(entry.Size)
		case strings.HasSuffix("/"+entry.Name, "/"+export.LibraryPath):
			a.libraries, err = append(a.libraries, entry), a.spend(entry.Size)
		case path.Base(entry.Name) == export.FoldersPath:
			a.folderLists, err = append(a.folderLists, entry), a.spend(entry.Size)
		case kind == ".json":
			a.documents, err = append(a.documents, entry), a.spend(entry.Size)
		case kind == ".zip" && depth == maxNesting:
			a.fault(entry.Name, fmt.Sprintf("zips are nested deeper than the limit of %d", maxNesting))
		case kind == ".zip":
			err = a.openNested(ctx, entry, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func openEntry(f *zip.File) (io.ReadCloser, error) {
	const encrypted = 1
	if f.Flags&encrypted != 0 {
		return nil, errors.New("it is protected by a password; unpack it, and zip it again without one")
	}
	r, err := f.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		err = errors.New("it is packed by a method other than Deflate; unpack it, and import the JSON")
	}
	return r, err
}

// openNested unpacks a zip onto the disk first, since one is read from its end.
func (a *archive) openNested(ctx context.Context, entry format.File, depth int) error {
	if err := a.spend(entry.Size); err != nil {
		return err
	}
	r, err := entry.Open()
	if err != nil {
		a.fault(entry.Name, err)
		return nil
	}
	defer r.Close()
	file, err := a.scratch.keep(ctx, r)
	if unreadable, ok := errors.AsType[readError](err); ok {
		a.fault(entry.Name, unreadable)
		return nil
	}
	if err != nil {
		return err
	}
	return a.openZip(ctx, entry.Name, clip(entry.Name, 300), file, depth)
}

// checkShards notes the files of chats that ChatGPT's manifest lists but the archive lacks.
func (a *archive) checkShards() {
	i := slices.IndexFunc(a.documents, func(f format.File) bool { return path.Base(f.Name) == "export_manifest.json" })
	if i < 0 {
		return
	}
	present := map[string]bool{}
	for _, document := range a.documents {
		present[path.Base(document.Name)] = true
	}
	for _, shard := range format.ReadIndex(a.documents[i]).Get(`logical_files.conversations\.json.files`).ForEach {
		if name := path.Base(shard.Str); chatFile.MatchString(name) && !present[name] && len(a.faults) < maxWarnings {
			a.fault(name, "the export lists it, but this file lacks it; "+
				"if the export came in parts, put them all in one zip and import that")
		}
	}
}

// meteredReader fails once more has been read than there is room for. Without room, it is unmetered.
type meteredReader struct {
	io.ReaderAt
	room *int
}

func (m *meteredReader) ReadAt(p []byte, offset int64) (int, error) {
	if m.room != nil {
		*m.room -= len(p)
		if *m.room < 0 {
			return 0, errTooManyEntries
		}
	}
	return m.ReaderAt.ReadAt(p, offset)
}
