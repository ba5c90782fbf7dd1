package migrations

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

var frozen = map[string]string{
	"release1": "78d3e0e8507828c1f028824866b2eb376cb09e48a076221af7d930254a194a46",
	"release2": "af0d0c8994476ff847127903e96006fc29cec99bcbd875a68ef332dbdb7cae86",
}

func TestReleasedMigrationsAreUnchanged(t *testing.T) {
	releases, _ := filepath.Glob("release*")
	if len(releases) != len(frozen) {
		t.Errorf("the releases are %v, and %d of them have a checksum", releases, len(frozen))
	}
	for _, release := range releases {
		files, _ := filepath.Glob(filepath.Join(release, "*.go"))
		sum := sha256.New()
		for _, file := range files {
			source, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			sum.Write(bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n")))
		}
		if got := fmt.Sprintf("%x", sum.Sum(nil)); got != frozen[release] {
			t.Errorf("%s has changed (its checksum is %s); write a new migration instead", release, got)
		}
	}
}
