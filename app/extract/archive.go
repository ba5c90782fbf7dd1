package extract

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"
)

const maxArchiveEntries = 100_000

// archive is the ZIP file of an Office, OpenDocument or EPUB document.
type archive struct {
	parts map[string]*zip.File
	// opened counts the bytes of the parts read so far, since a file can name one part many times.
	opened uint64
}

func openArchive(named format, content []byte) (*archive, error) {
	reader, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, errDamaged(named)
	}
	if len(reader.File) > maxArchiveEntries {
		return nil, refuse(OverLimit, "The file has too many parts when unpacked: the limit is 100,000.")
	}
	a := &archive{parts: map[string]*zip.File{}}
	var size uint64 // as stated; the zip package fails a part that turns out to be longer
	for _, part := range reader.File {
		const encrypted = 1
		if part.Flags&encrypted != 0 {
			return nil, errPassword
		}
		size += min(part.UncompressedSize64, maxUnpackedSize+1)
		a.parts[partKey(part.Name)] = part
	}
	if size > maxUnpackedSize {
		return nil, errUnpacked
	}
	return a, nil
}

// partKey is the same for all the ways in which programs spell one part's name.
func partKey(name string) string {
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	return strings.ToLower(path.Join("/", strings.ReplaceAll(name, `\`, "/")))
}

// resolve returns the name of the part that another part refers to.
func resolve(from, target string) string {
	if strings.HasPrefix(target, "/") {
		return target
	}
	return path.Join(path.Dir(from), target)
}

func (a *archive) has(name string) bool { return a.parts[partKey(name)] != nil }

// format is empty for a ZIP file of any other kind.
func (a *archive) format() format {
	mediaType, _ := a.bytes("mimetype") // Office files have none
	folder := path.Dir(partKey(a.mainPart()))
	switch {
	case bytes.HasPrefix(mediaType, []byte("application/vnd.oasis.opendocument.text")):
		return formatODT
	case a.has("META-INF/container.xml"):
		return formatEPUB
	case folder == "/word":
		return formatDOCX
	case folder == "/xl":
		return formatXLSX
	case folder == "/ppt":
		return formatPPTX
	}
	return ""
}

func (a *archive) open(name string) (io.ReadCloser, error) {
	part := a.parts[partKey(name)]
	if part == nil {
		return nil, fmt.Errorf("the part %s is missing", name)
	}
	a.opened += part.UncompressedSize64
	if a.opened > maxUnpackedSize {
		return nil, errUnpacked
	}
	return part.Open()
}

func (a *archive) bytes(name string) ([]byte, error) {
	part, err := a.open(name)
	if err != nil {
		return nil, err
	}
	defer part.Close()
	return io.ReadAll(part)
}

// xml returns the root element of a part.
func (a *archive) xml(name string) (*node, error) { return a.streamXML(name, "", nil) }

// streamXML hands each child of the container element to visit and forgets it, so that a long part
// takes little memory. It returns the rest of the tree.
func (a *archive) streamXML(name, container string, visit func(*node)) (*node, error) {
	part, err := a.open(name)
	if err != nil {
		return nil, err
	}
	defer part.Close()
	return parseXML(part, container, visit)
}
