package plaintext

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestDecode(t *testing.T) {
	ascii := strings.Repeat("a,b\r\n", 2000)
	for _, c := range []struct{ name, content, text, assumed string }{
		{"nothing", "", "", ""},
		{"ASCII", ascii, ascii, ""},
		{"UTF-8", "Bücher", "Bücher", ""},
		{"UTF-8 with a mark", "\ufeffBücher", "Bücher", ""},
		{"UTF-8 in the last character only", ascii + "café", ascii + "café", ""},
		{"UTF-8 that quotes a page", `é <meta charset="koi8-r"> é`, `é <meta charset="koi8-r"> é`, ""},
		{"UTF-8 that is damaged later", "é \xff é", "é \xff é", ""},
		{"UTF-8 that is damaged first", "\xf0\x9f, Bücher für", "\xf0\x9f, Bücher für", ""},
		{"Windows-1252 that starts like UTF-8", "Gru\xdf\x93 B\xfccher f\xfcr", "Gruß“ Bücher für", "windows-1252"},
		{"a mark that is not at the start", "a\xff\xfe b\n", "aÿþ b\n", "windows-1252"},
		{"UTF-16", "\xff\xfeB\x00\xfc\x00", "Bü", ""},
		{"UTF-16, big end first", "\xfe\xff\x00B\x00\xfc", "Bü", ""},
		{"Windows-1252", "B\xfccher;5 \x80", "Bücher;5 €", "windows-1252"},
		{"Windows-1252 in the last character only", ascii + "caf\xe9", ascii + "café", "windows-1252"},
	} {
		if text, assumed := Decode([]byte(c.content)); text != c.text || assumed != c.assumed {
			t.Errorf("%s: got …%q as %q", c.name, text[max(0, len(text)-40):], assumed)
		}
	}
}

func TestUnicodeComesBackWhereverItStarts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat("x", rapid.IntRange(4085, 4100).Draw(t, "before")) +
			strings.Repeat(rapid.StringMatching(`[a-z日😀é ]{0,9}`).Draw(t, "words"), rapid.IntRange(1, 600).Draw(t, "times"))
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, content := range []string{text, utf16} {
			got, err := io.ReadAll(NewReader(iotest.HalfReader(strings.NewReader(content))))
			if err != nil || string(got) != text {
				t.Fatalf("the text changed: %v", err)
			}
		}
	})
}

func TestAFailedReadIsReported(t *testing.T) {
	for _, start := range []string{"", "abc", "abc é and"} {
		source := io.MultiReader(strings.NewReader(start), iotest.ErrReader(io.ErrClosedPipe))
		if got, err := io.ReadAll(NewReader(source)); err == nil || string(got) != start {
			t.Errorf("after %q: %q, %v", start, got, err)
		}
	}
}
