package extract

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var samples = flag.String("samples", "", "a folder of real files, with an expected.json that lists their phrases")

type sample struct {
	File    string
	Phrases []struct {
		Text string
		Page int
	}
	Absent  []string
	Refused string
}

func TestSamples(t *testing.T) {
	if *samples == "" {
		t.Skip("give a folder with -samples")
	}
	list, err := os.ReadFile(filepath.Join(*samples, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var expected []sample
	if err := json.Unmarshal(list, &expected); err != nil {
		t.Fatal(err)
	}
	reader := newTestReader(t)
	for _, want := range expected {
		t.Run(want.File, func(t *testing.T) { want.check(t, reader) })
	}
}

func (s sample) check(t *testing.T, reader *Reader) {
	file, err := os.Open(filepath.Join(*samples, s.File))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	document, err := reader.Read(t.Context(), s.File, file)
	if s.Refused != "" {
		wantRefusal(t, err, Cause(s.Refused), s.Refused)
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, phrase := range s.Phrases {
		text := document.Text()
		if phrase.Page > 0 {
			text = document.Pages[phrase.Page-1].Text
		}
		if !strings.Contains(oneLine(text), phrase.Text) {
			t.Errorf("%+v is missing", phrase)
		}
	}
	for _, text := range s.Absent {
		if strings.Contains(oneLine(document.Text()), text) {
			t.Errorf("it has %q", text)
		}
	}
}
