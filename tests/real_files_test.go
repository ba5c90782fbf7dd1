package tests

import (
	"encoding/base64"
	"image"
	"image/jpeg"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestExcelsCSVIsReadRightAndItsEncodingShown(t *testing.T) {
	t.Parallel()
	model := h.NewModel(t)
	ann := h.Start(t, model.Env()).Member()

	rows := strings.Repeat("Pens;2\r\n", 600) // the first telling byte comes late
	message := ann.Attach("", "Add these up", "costs.csv", rows+"B\xfccher;5 \x80\r\n").OK()
	ann.Wait(message.Str("task"))
	if sent := model.Calls()[0].Turns[0].Text; !strings.Contains(sent, "Bücher") || !strings.Contains(sent, "5 €") {
		t.Errorf("the model got …%s", sent[len(sent)-80:])
	}
	if got := message.Str("data.fileEncodings.0"); got != "windows-1252" {
		t.Errorf("the assumed encoding is %q", got)
	}
	if plain := ann.Attach("", "And these", "costs.csv", rows+"Bücher;5 €").OK(); plain.Get("data.fileEncodings").Exists() {
		t.Errorf("an encoding is assumed for UTF-8: %s", plain.Body)
	}
}

func TestAFileThatCannotBeAttachedIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	ann := h.Start(t, h.NewModel(t).Env()).Member()
	for _, c := range []struct{ name, content, cause string }{
		{"old.doc", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00\x00", ".docx"},
		{"program.exe", "MZ\x00\x00", "is not text"},
		{"mixed.txt", "Bücher and B\xfccher", "mixes encodings"},
		{"large.png", "\x89PNG\r\n\x1a\n" + strings.Repeat("x", 10<<20), "larger than 10 MB"},
	} {
		form := h.Form{Files: []h.File{{Field: "files", Name: c.name, Data: []byte(c.content)}}}
		if refusal := ann.Create("messages", form).Want(400); !strings.Contains(refusal.Body, c.cause) {
			t.Errorf("%s: %s", c.name, refusal.Body)
		}
	}
}

func TestSearchFindsAWordFromAnotherKeyboard(t *testing.T) {
	t.Parallel()
	ann := h.Start(t, h.NewModel(t).Env()).Member()
	for written, asked := range map[string]string{
		"یادداشت": "يادداشت", "كتاب": "کتاب", "مدرسة": "مدرسه", "مستشفى": "مستشفي", "۱۴۰۳": "1403", "77": "٧٧",
	} {
		sent := ann.Ask("", "See "+written+" here")
		found := ann.Get("/api/chat/search?q=" + url.QueryEscape(asked)).OK()
		if !strings.Contains(found.Body, sent.Message) {
			t.Errorf("%s does not find %s: %s", asked, written, found.Body)
		}
	}
}

func TestAPhonesPhotoReachesTheModelUpright(t *testing.T) {
	t.Parallel()
	model := h.NewModel(t)
	server := h.Start(t, model.Env())
	ann := server.Member()

	var wide strings.Builder
	if err := jpeg.Encode(&wide, image.NewGray(image.Rect(0, 0, 40, 20)), nil); err != nil {
		t.Fatal(err)
	}
	const orientation6 = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01" +
		"\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	photo := wide.String()[:2] + orientation6 + wide.String()[2:]
	message := ann.Attach("", "What is this?", "photo.jpg", photo)
	ann.Wait(message.Str("task"))
	ann.Ask(message.Str("session"), "And now?")

	for _, prompt := range []string{"What is this?", "And now?"} {
		sent := strings.NewReader(model.AwaitCall(prompt, 1).Turns[0].Images[0])
		if size, err := jpeg.DecodeConfig(base64.NewDecoder(base64.StdEncoding, sent)); size.Width != 20 || size.Height != 40 {
			t.Errorf("the model got %d by %d pixels: %v", size.Width, size.Height, err)
		}
	}
	if ann.Attachment(message.JSON) != photo {
		t.Error("the stored photo has changed")
	}
	ann.Delete("sessions", message.Str("session")).OK()
	h.Eventually(t, "the upright copy to be deleted", func() bool {
		left, _ := filepath.Glob(filepath.Join(server.Dir, "storage", "*", "*", "*", "*"))
		return len(left) == 0
	})
}
