package extract

import (
	"archive/zip"
	"bytes"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

// testData is a data folder for all tests, so that they compile the PDF engine once.
var testData string

// inProcess reads as a child does, without the child.
var inProcess fileReader

func TestMain(m *testing.M) {
	ServeIfChild()
	var err error
	testData, err = os.MkdirTemp("", "extract-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(testData)
	m.Run()
}

func newTestReader(t *testing.T) *Reader {
	reader := NewReader(testData)
	t.Cleanup(reader.Close)
	return reader
}

func tryRead(name string, content []byte) (Document, error) {
	job := task{request{Extension: extension(name), CacheDir: NewReader(testData).cacheDir}, content}
	answer := inProcess.do(job, func(response) {})
	switch {
	case answer.Refusal != nil:
		return Document{}, answer.Refusal
	case answer.Failure != "":
		return Document{}, errors.New(answer.Failure)
	}
	return answer.Document, nil
}

func mustRead(t *testing.T, name string, content []byte) Document {
	t.Helper()
	document, err := tryRead(name, content)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return document
}

func wantText(t *testing.T, document Document, want string) {
	t.Helper()
	if got := document.Text(); got != want {
		t.Errorf("got\n%s\n\nwant\n%s", got, want)
	}
}

func wantRefusal(t *testing.T, err error, cause Cause, words string) {
	t.Helper()
	refusal, ok := errors.AsType[*Error](err)
	if !ok || refusal.Cause != cause || !strings.Contains(refusal.Message, words) {
		t.Fatalf("got %#v, want the cause %q and the words %q", err, cause, words)
	}
}

func wantScan(t *testing.T, err error, pages int) {
	t.Helper()
	wantRefusal(t, err, NoText, "no text")
	if refusal, _ := errors.AsType[*Error](err); refusal.Pages != pages {
		t.Errorf("it has %d pages, want %d", refusal.Pages, pages)
	}
}

type parts map[string]string

func (p parts) zipped() []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(p)) {
		part, _ := archive.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = part.Write([]byte(p[name]))
	}
	_ = archive.Close()
	return file.Bytes()
}

// links is a part that links to each target, under its kind as the id.
func links(kindsAndTargets ...string) string {
	text := "<Relationships>"
	for pair := range slices.Chunk(kindsAndTargets, 2) {
		text += `<Relationship Id="` + pair[0] + `" Type="http://x/` + pair[0] + `" Target="` + pair[1] + `"/>`
	}
	return text + "</Relationships>"
}
