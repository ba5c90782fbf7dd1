package sqlite

import (
	"encoding/binary"
	"slices"

	"github.com/ncruces/go-sqlite3/util/vfsutil"
	"github.com/ncruces/go-sqlite3/vfs"
)

// vfsName is the operating system's files, with one change: a page's unused middle
// is zeroed on its way into the database file. When SQLite moves rows between pages
// it leaves copies there, which secure_delete misses when the rows are deleted later.
const vfsName = "zeroing"

func init() { vfs.Register(vfsName, zeroingVFS{vfs.Find("os")}) }

type zeroingVFS struct{ vfs.VFS }

func (z zeroingVFS) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	file, opened, err := vfsutil.WrapOpenFilename(z.VFS, name, flags)
	if err != nil || flags&vfs.OPEN_MAIN_DB == 0 {
		return file, opened, err
	}
	return zeroingFile{file}, opened, nil
}

type zeroingFile struct{ vfs.File }

func (f zeroingFile) SharedMemory() vfs.SharedMemory { return vfsutil.WrapSharedMemory(f.File) }
func (f zeroingFile) SizeHint(size int64) error      { return vfsutil.WrapSizeHint(f.File, size) }
func (f zeroingFile) HasMoved() (bool, error)        { return vfsutil.WrapHasMoved(f.File) }

// A b-tree page begins with its type. An overflow or free-list page begins with a
// page number, whose first byte is 0 or 1 until there are 2^25 pages. Zeroing ends
// at half of that, so that it can never take one kind for the other.
const (
	indexInterior = 2
	indexLeaf     = 10
	tableLeaf     = 13
	maxPages      = 1 << 24
)

// WriteAt gets one whole page at a time.
func (f zeroingFile) WriteAt(page []byte, offset int64) (int, error) {
	from, to := unusedMiddle(page)
	if !slices.ContainsFunc(page[from:to], func(b byte) bool { return b != 0 }) {
		return f.File.WriteAt(page, offset)
	}
	size, err := f.Size()
	if err != nil {
		return 0, err
	}
	if size/int64(len(page)) < maxPages {
		page = slices.Clone(page)
		clear(page[from:to])
	}
	return f.File.WriteAt(page, offset)
}

// unusedMiddle finds the space between the cell pointers and the cells of a page
// that can hold text. See https://sqlite.org/fileformat2.html#b_tree_pages.
func unusedMiddle(page []byte) (from, to int) {
	const leafHeader, interiorHeader, smallestPage = 8, 12, 512
	if len(page) < smallestPage {
		return 0, 0
	}
	cells := int(binary.BigEndian.Uint16(page[3:]))
	to = int(binary.BigEndian.Uint16(page[5:]))
	switch {
	case page[0] == tableLeaf || page[0] == indexLeaf:
		from = leafHeader + 2*cells
	case page[0] == indexInterior && cells > 0: // with none, it is one of auto_vacuum's pointer maps
		from = interiorHeader + 2*cells
	default:
		return 0, 0
	}
	if from > to || to > len(page) {
		return 0, 0
	}
	return from, to
}
