package importer

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/chatkeep/chatkeep/app/importer/format"
)

func split(r io.Reader) (texts []string, err error) {
	for s := newSplitter(r); err == nil; {
		var e entry
		if e, err = s.next(); e.tooLarge {
			texts = append(texts, "too large")
		} else if e.text != "" {
			texts = append(texts, strings.TrimSpace(e.text))
		}
	}
	return texts, err
}

func TestSplit(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`[{"a":"é"}]`)
	for _, c := range []struct {
		name, file, want string
		end              error
	}{
		{"a list", `[{"a":"]}\"\\"}, null ,7,[{}]]`, `{"a":"]}\"\\"}|null|7|[{}]`, io.EOF},
		{"one object", `{"a":[{"chats":[1]}]}`, `{"a":[{"chats":[1]}]}`, io.EOF},
		{"a wrapped list", `{"v":1, "conversations" : [{"a":1},{}], "more":[2]}`, `{"a":1}|{}`, io.EOF},
		{"a chat a line", "{\"a\":1}\r\n{\"a\":2}\r\n", `{"a":1}|{"a":2}`, io.EOF},
		{"a byte order mark", "\ufeff[{}]", `{}`, io.EOF},
		{"UTF-16", utf16, `{"a":"é"}`, io.EOF},
		{"a broken chat", `[{"a":oops,},{"b":1}]`, `{"a":oops,}|{"b":1}`, io.EOF},
		{"cut in a chat", `[{},{"a":"x`, `{}|{"a":"x`, errCutShort},
		{"cut between chats", `[{},`, `{}`, errCutShort},
		{"text after the list", `[{}] oops`, `{}`, errDamaged},
		{"too many values", `[{"a":[` + strings.Repeat("1,", maxChatValues+1) + `1]},{}]`, `too large|{}`, io.EOF},
		{"too many bytes", `[{"a":"` + strings.Repeat("x", MaxChatBytes) + `"},{}]`, `too large|{}`, io.EOF},
	} {
		t.Run(c.name, func(t *testing.T) {
			texts, err := split(strings.NewReader(c.file))
			if got := strings.Join(texts, "|"); got != c.want || !errors.Is(err, c.end) {
				t.Errorf("got %.200s, then %v", got, err)
			}
		})
	}
}

type spaces struct{}

func (spaces) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte(" "), len(p))), nil }

func TestSplitGivesUpOnAnEndlessFile(t *testing.T) {
	if _, err := split(io.MultiReader(strings.NewReader("["), spaces{})); !errors.Is(err, errEndless) {
		t.Errorf("got %v", err)
	}
}

// agreesWithDecoder checks that a valid list is cut where encoding/json cuts it.
func agreesWithDecoder(t interface{ Fatalf(string, ...any) }, file []byte) {
	texts, err := split(bytes.NewReader(file))
	var items []json.RawMessage
	if json.Unmarshal(file, &items) != nil || items == nil {
		return
	}
	same := slices.EqualFunc(texts, items, func(text string, item json.RawMessage) bool { return text == string(item) })
	if !same || !errors.Is(err, io.EOF) {
		t.Fatalf("got %q, then %v", texts, err)
	}
}

func TestSplitAgreesWithADecoder(t *testing.T) {
	text := rapid.StringOf(rapid.SampledFrom([]rune(`"\{}[],: é`)))
	var value *rapid.Generator[any]
	value = rapid.Deferred(func() *rapid.Generator[any] {
		return rapid.OneOf(text.AsAny(), rapid.Int().AsAny(), rapid.SliceOfN(value, 0, 2).AsAny(), rapid.MapOfN(text, value, 0, 2).AsAny())
	})
	rapid.Check(t, func(t *rapid.T) {
		file, _ := json.MarshalIndent(rapid.SliceOfN(value, 0, 5).Draw(t, "list"), "", " ")
		agreesWithDecoder(t, file)
	})
}

func FuzzSplit(f *testing.F) {
	f.Add([]byte(`[{"a":"]}\"\\"}, null ,7,[{}]]`))
	f.Add([]byte(`{"conversations":[{"a":1}]}`))
	f.Fuzz(func(t *testing.T, file []byte) { agreesWithDecoder(t, file) })
}

func zipOf(name, content string) string {
	var file strings.Builder
	z := zip.NewWriter(&file)
	w, _ := z.CreateHeader(&zip.FileHeader{Name: name})
	_, _ = io.WriteString(w, content)
	_ = z.Close()
	return file.String()
}

func FuzzArchive(f *testing.F) {
	f.Add(zipOf("a/conversations.json", `[{"mapping":{}}]`))
	f.Add(zipOf("inner.zip", zipOf("export_manifest.json", `{"logical_files":{"conversations.json":{"files":["conversations-000.json"]}}}`)))
	f.Add(zipOf("library_files.json", `[{"file_id":"file_1","image_gen_generation_id":"g"}]`))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, file string) {
		a := archive{scratch: &scratch{dataDir: dir}}
		defer a.scratch.remove()
		err := a.open(t.Context(), "export.zip", io.NewSectionReader(strings.NewReader(file), 0, int64(len(file))))
		if err != nil && !errors.Is(err, errUnpacksTooFar) {
			t.Fatalf("the file's fault is taken for the server's: %v", err)
		}
		format.NewAssets(a.entries)
		for _, document := range a.documents {
			if r, err := document.Open(); err == nil {
				_, _ = split(r)
			}
		}
	})
}
