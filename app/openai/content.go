package openai

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/chat"
)

const inlineOnly = "the server keeps no uploads and fetches no address; send the content as a base64 data URL"

// ReadImage reads an image from a data URL. It returns nil after a fault.
func ReadImage(f *Fields, urlField string) *filesystem.File {
	const fullDetail = "images are always sent in full detail; scale the image down instead"
	f.Only("detail", fullDetail, `"auto"`, `"high"`, `"original"`)
	f.Only("file_id", inlineOnly)
	f.Require(urlField)
	address := f.String(urlField)
	if !strings.HasPrefix(address, "data:") {
		f.Fail(urlField, inlineOnly)
		return nil
	}
	data := decodeData(f, urlField, address)
	extension, isImage := strings.CutPrefix(chat.MediaTypeOf(data), "image/")
	if !isImage {
		f.Fail(urlField, "this is not a PNG, JPEG, WebP or GIF image")
		return nil
	}
	return newFile(f, urlField, data, "image."+extension)
}

// ReadFile reads a file from a data URL, or from base64 alone. It returns nil after a fault.
func ReadFile(f *Fields) *filesystem.File {
	f.Only("file_id", inlineOnly)
	f.Only("file_url", inlineOnly)
	f.Require("file_data")
	data := decodeData(f, "file_data", f.String("file_data"))
	name := "attachment"
	if chat.MediaTypeOf(data) == "application/pdf" {
		name += ".pdf"
	}
	return newFile(f, "file_data", data, cmp.Or(f.ShortString("filename", maxNameBytes), name))
}

func decodeData(f *Fields, field, encoded string) []byte {
	if strings.HasPrefix(encoded, "data:") {
		_, encoded, _ = strings.Cut(encoded, ";base64,")
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil || len(data) == 0 {
		f.Fail(field, "the content must be in base64, and not be empty")
		return nil
	}
	return data
}

func newFile(f *Fields, field string, data []byte, name string) *filesystem.File {
	file, err := filesystem.NewFileFromBytes(data, name)
	if err != nil {
		f.Fail(field, "%v", err)
	}
	return file
}
