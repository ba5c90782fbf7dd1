// Package bodies measures requests' bodies before they are parsed, and bounds the memory that parsing them takes.
package bodies

import (
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"
)

const (
	maxFields = 1000
	// readAhead is more than has been read of a file without being counted as a file yet.
	readAhead = 64 << 10
)

// Size is the size of a body, or the most that it may be.
type Size struct {
	Text   int64 // bytes, without those of files
	Values int64 // JSON's names and values, and a form's fields
	Files  int64 // bytes of a multipart form's files
}

// TooLargeError names the limit that a body has passed.
type TooLargeError string

func (e TooLargeError) Error() string { return string(e) }

// CheckHead refuses a request whose URL or declared length is already too much.
func CheckHead(r *http.Request, limit Size) error {
	// The URL's parameters are parsed as fields of a form too, even where its body is never read.
	var values int64
	_, _ = io.WriteString(&formCounter{values: &values}, r.URL.RawQuery) // counters never fail
	if values > maxFields {
		return TooLargeError(fmt.Sprintf("the request's URL holds more than %d values", maxFields))
	}
	if isMultipart(r) {
		return Size{Text: r.ContentLength - limit.Files}.check(limit)
	}
	return Size{Text: r.ContentLength}.check(limit)
}

func (s Size) check(limit Size) error {
	switch {
	case s.Text > limit.Text && limit.Files > 0:
		return TooLargeError("the request's body, without its files, is larger than " + inUnits(limit.Text))
	case s.Files > limit.Files && limit.Files > 0:
		return TooLargeError("the request's files are larger than " + inUnits(limit.Files))
	case s.Text > limit.Text || (limit.Files == 0 && s.Text+s.Files > limit.Text):
		return TooLargeError("the request's body is larger than " + inUnits(limit.Text))
	case s.Values > limit.Values:
		return TooLargeError(fmt.Sprintf("the request's body holds more than %d names and values", limit.Values))
	}
	return nil
}

func inUnits(bytes int64) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d KB", bytes>>10)
	}
	return fmt.Sprintf("%d MB", bytes>>20)
}

// The types are told apart as PocketBase does it.
func hasType(r *http.Request, prefix string) bool {
	return strings.HasPrefix(r.Header.Get("Content-Type"), prefix)
}

func isMultipart(r *http.Request) bool { return hasType(r, "multipart/form-data") }

// Measure reads body to its end, or until it passes the limit, and keeps nothing of it.
func Measure(r *http.Request, body io.Reader, limit Size) (Size, error) {
	m := &meter{body: body, limit: limit}
	var err error
	switch {
	case isMultipart(r):
		err = m.readMultipart(r)
	case hasType(r, "application/x-www-form-urlencoded"):
		_, err = io.Copy(&formCounter{values: &m.values}, m)
	case hasType(r, "text/xml"), hasType(r, "application/xml"):
		_, err = io.Copy(xmlCounter{&m.values}, m)
	default:
		_, err = io.CopyBuffer(&jsonCounter{values: &m.values}, m, make([]byte, 4<<10)) // most are small
	}
	if err != nil {
		return Size{}, err
	}
	return m.size(), m.size().check(limit)
}

// meter is a reader that fails once what was read from it has passed a limit.
type meter struct {
	body                io.Reader
	limit               Size
	read, files, values int64
	err                 error // kept, because PocketBase's reader starts again after the end
}

func (m *meter) size() Size { return Size{Text: m.read - m.files, Values: m.values, Files: m.files} }

func (m *meter) Read(p []byte) (n int, err error) {
	if m.err == nil {
		known := m.size()
		known.Text -= readAhead
		m.err = known.check(m.limit)
	}
	if m.err == nil {
		n, m.err = m.body.Read(p)
		m.read += int64(n)
	}
	return n, m.err
}

func (m *meter) readMultipart(r *http.Request) error {
	_, parameters, err := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if err != nil {
		return fmt.Errorf("read the content type: %w", err)
	}
	form := multipart.NewReader(m, parameters["boundary"])
	for range maxFields + 1 {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped one means that the form was cut short
			_, err = io.Copy(io.Discard, m)
			return err
		}
		if err != nil {
			return err
		}
		m.values++
		if _, err := io.Copy(m.counterFor(part), part); err != nil {
			return err
		}
	}
	return TooLargeError(fmt.Sprintf("the request's form has more than %d parts", maxFields))
}

func (m *meter) counterFor(part *multipart.Part) io.Writer {
	switch {
	case part.FileName() != "":
		return byteCounter{&m.files}
	case part.FormName() == jsonField:
		return &jsonCounter{values: &m.values}
	default:
		return io.Discard
	}
}
