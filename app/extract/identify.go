package extract

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/gabriel-vasile/mimetype"
	"github.com/richardlehane/mscfb"

	"github.com/chatkeep/chatkeep/app/plaintext"
)

const zipSignature = "PK\x03\x04"

// source is a file whose content agrees with its name.
type source struct {
	format  format
	content []byte
	archive *archive // for the formats that are ZIP files
}

// identify checks that content is what the ending of its name promises. An unknown ending promises nothing.
func identify(ending string, content []byte) (source, error) {
	if len(content) == 0 {
		return source{}, errEmpty
	}
	named := cmp.Or(formats[ending], formatText)
	found := source{content: content}
	start := content[:min(len(content), 1024)]
	switch {
	case bytes.HasPrefix(start, []byte("\xD0\xCF\x11\xE0")):
		return source{}, refuseCompoundFile(named, content)
	case bytes.HasPrefix(start, []byte(zipSignature)):
		var err error
		found.archive, err = openArchive(named, content)
		if err != nil {
			return source{}, err
		}
		found.format = found.archive.format()
	case isPDF(named, start):
		found.format = formatPDF
	case isRTF(start):
		found.format = formatRTF
	case named.isText() && looksLikeText(content):
		found.format = named
	}
	if found.format == "" || found.format != named && formats[ending] != "" {
		return source{}, refuseMismatch(ending, named, found)
	}
	return found, nil
}

// IsDocument reports whether a file's name and first 1,024 bytes show a format other than plain text
// that Read may take. It does not look inside a ZIP file.
func IsDocument(name string, start []byte) bool {
	ending := extension(name)
	named := formats[ending]
	switch {
	case isPDF(named, start), isRTF(start):
		return true
	case named == formatHTML: // as plain text, it would not be read in the encoding that it declares
		return plaintext.DeclaresOtherEncoding(start)
	case ending == "":
		return bytes.HasPrefix(start, []byte(zipSignature))
	}
	return named != "" && !named.isText() && !looksLikeText(start)
}

func isPDF(named format, start []byte) bool {
	position := bytes.Index(start, []byte("%PDF-"))
	return position == 0 || position > 0 && named == formatPDF
}

func isRTF(start []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(start, "\uFEFF \r\n"), []byte(`{\rtf`))
}

func (f format) isText() bool { return f == formatText || f == formatCSV || f == formatHTML }

// looksLikeText allows a few stray control characters. A tenth of a binary file's bytes are such, or more.
func looksLikeText(content []byte) bool {
	text, _ := plaintext.Decode(content[:min(len(content), 64<<10)])
	controls := 0
	for _, c := range []byte(text) {
		if c < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1a\x1b", rune(c)) {
			controls++
		}
	}
	return controls <= max(1, len(text)/32)
}

func refuseMismatch(ending string, named format, found source) *Error {
	detected := strings.ToUpper(strings.TrimPrefix(mimetype.Detect(found.content).Extension(), "."))
	switch {
	case successors[ending] != "":
		return errOldFormat(ending)
	case formats[ending] == "":
		return errUnsupported
	case found.format != "":
		return refuse(WrongName, "The file's name ends in %s, but its content is in the %s format. Rename it.",
			ending, found.format)
	case detected != "":
		return refuse(WrongName, "The file's name ends in %s, but its content looks like %s. "+
			"It is damaged or has the wrong name.", ending, detected)
	case named.isText():
		return refuse(WrongName, "The file's name ends in %s, but its content is not text. "+
			"If it is UTF-16 with no byte order mark, save it as UTF-8.", ending)
	}
	return errDamaged(named)
}

// refuseCompoundFile tells Office's old formats from its new ones with a password, which share this container.
func refuseCompoundFile(named format, content []byte) *Error {
	container, err := mscfb.New(bytes.NewReader(content))
	if err != nil {
		return errDamaged(named)
	}
	for _, stream := range container.File {
		if len(stream.Path) > 0 {
			continue // part of an embedded file
		}
		switch stream.Name {
		case "EncryptedPackage":
			return errPassword
		case "WordDocument":
			return errOldFormat(".doc")
		case "Workbook", "Book":
			return errOldFormat(".xls")
		case "PowerPoint Document":
			return errOldFormat(".ppt")
		}
	}
	return errUnsupported
}
