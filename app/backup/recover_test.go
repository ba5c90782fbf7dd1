package backup

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// files are contents by path.
type files map[string]string

var (
	oldData = files{
		"auxiliary.db": "old", "auxiliary.db-wal": "old", "data.db": "old", "data.db-shm": "old", "data.db-wal": "old",
		"storage/messages_collection/a/photo": "old", "storage/messages_collection/b/photo": "old",
	}
	newData = files{"auxiliary.db": "new", "data.db": "new", "storage/messages_collection/c/photo": "new"}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f files) write(t *testing.T, dir string) {
	for name, content := range f {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
}

func wantFiles(t *testing.T, dir string, want files) {
	t.Helper()
	got := files{}
	for _, root := range []string{".", storage} { // the second may be a link
		must(t, fs.WalkDir(os.DirFS(dir), root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() || strings.HasPrefix(name, ".pb_temp") {
				return err
			}
			content, err := os.ReadFile(filepath.Join(dir, name))
			got[name] = string(content)
			return err
		}))
	}
	if !maps.Equal(got, want) {
		t.Fatalf("the folder has\n%v, want\n%v", got, want)
	}
}

// A step of a restore renames a path in the data folder, or with no second one removes it.
type step struct{ from, to string }

// atEveryStep cuts a restore short after each number of steps, recovers, and expects the given data.
func atEveryStep(t *testing.T, prepare func(t *testing.T, dir string), steps []step, want func(done int) files) {
	for _, linked := range []bool{false, true} {
		for done := range len(steps) + 1 {
			t.Run(fmt.Sprintf("link=%v/steps=%d", linked, done), func(t *testing.T) {
				dir := t.TempDir()
				if linked {
					must(t, os.Symlink(t.TempDir(), filepath.Join(dir, storage)))
				}
				oldData.write(t, dir)
				prepare(t, dir)
				for _, s := range steps[:done] {
					if s.to == "" {
						must(t, os.RemoveAll(filepath.Join(dir, s.from)))
					} else {
						must(t, os.Rename(filepath.Join(dir, s.from), filepath.Join(dir, s.to)))
					}
				}
				if !HasData(dir) {
					t.Fatal("a command would find no data")
				}
				for range 2 {
					must(t, Recover(dir))
					wantFiles(t, dir, want(done))
				}
			})
		}
	}
}

func stageNewData(t *testing.T, dir string) {
	for name, content := range newData {
		files{destination(".", name, nil): content}.write(t, dir)
	}
}

func TestRecoverAfterEveryStepOfARestore(t *testing.T) {
	prepare := func(t *testing.T, dir string) {
		stageNewData(t, dir)
		files{".restore/unready": ""}.write(t, dir)
	}
	atEveryStep(t, prepare, []step{
		{".restore/unready", ".restore/ready"},
		{from: "storage/messages_collection/a"},
		{from: "storage/messages_collection"},
		{"storage/.restore/new/messages_collection", "storage/messages_collection"},
		{from: "auxiliary.db-wal"},
		{".restore/new/auxiliary.db", "auxiliary.db"},
		{from: "data.db-wal"},
		{from: "data.db-shm"},
		{".restore/new/data.db", "data.db"},
		{from: ".restore/ready"},
		{from: "storage/.restore"},
		{from: ".restore"},
	}, func(done int) files {
		if done == 0 {
			return oldData
		}
		return newData
	})
}

func TestRecoverAfterEveryStepOfAReleaseOneRestore(t *testing.T) {
	const movedOut, unpacked = ".pb_temp_to_delete/old_pb_data_x/", ".pb_temp_to_delete/pb_restore_y/"
	prepare := func(t *testing.T, dir string) {
		newData.write(t, filepath.Join(dir, unpacked))
		must(t, os.Mkdir(filepath.Join(dir, movedOut), 0o700))
	}
	var out, in []step
	for _, name := range []string{logFile, logFile + "-wal", dataFile, dataFile + "-shm", dataFile + "-wal", storage} {
		out = append(out, step{name, movedOut + name})
	}
	for _, name := range []string{"auxiliary.db", "data.db", storage} {
		in = append(in, step{unpacked + name, name})
	}
	cleanUp := []step{{from: unpacked}, {from: movedOut + "data.db"}}
	atEveryStep(t, prepare, slices.Concat(out, in, cleanUp), func(done int) files {
		if done < len(out)+len(in) {
			return oldData
		}
		return newData
	})
}

func TestRecoverWaitsForTheDiskOfTheFiles(t *testing.T) {
	dir, mount := t.TempDir(), filepath.Join(t.TempDir(), "disk")
	must(t, os.Mkdir(mount, 0o700))
	must(t, os.Symlink(mount, filepath.Join(dir, storage)))
	oldData.write(t, dir)
	stageNewData(t, dir)
	must(t, writeText(readyMarker(dir), ""))

	must(t, os.Rename(mount, mount+".away"))
	if err := Recover(dir); err == nil || !strings.Contains(err.Error(), "mounted") {
		t.Fatalf("got %v", err)
	}
	must(t, os.Rename(mount+".away", mount))
	must(t, Recover(dir))
	wantFiles(t, dir, newData)
}
