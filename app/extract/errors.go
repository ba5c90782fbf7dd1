package extract

import (
	"errors"
	"fmt"
)

// Cause is why a file cannot be read.
type Cause string

// The causes.
const (
	NoText      Cause = "no text"
	Password    Cause = "password"
	Damaged     Cause = "damaged"
	OldFormat   Cause = "old format"
	WrongName   Cause = "wrong name"
	Unsupported Cause = "unsupported"
	OverLimit   Cause = "over a limit"
)

// Error is a fault of the file, so another try would end the same way. Its words are fit for users, and
// hold neither the file's name nor its text. Any other error is the server's, and worth another try.
type Error struct {
	Cause   Cause
	Message string
	// Pages is the number of pages of a PDF that has no text. Reader.Render can show them.
	Pages int
}

func (e *Error) Error() string { return e.Message }

// ErrClosed is returned once the Reader has been closed.
var ErrClosed = errors.New("the document reader has been stopped")

func refuse(cause Cause, message string, args ...any) *Error {
	return &Error{Cause: cause, Message: fmt.Sprintf(message, args...)}
}

var (
	errEmpty       = refuse(NoText, "The file is empty, so it has no text.")
	errNoText      = refuse(NoText, "The file has no text.")
	errPassword    = refuse(Password, "The file is protected by a password. Save a copy without one.")
	errUnsupported = refuse(Unsupported,
		"This type of file is not supported. Use PDF, DOCX, XLSX, PPTX, ODT, EPUB, RTF, HTML, CSV, Markdown or text.")

	errFileSize = refuse(OverLimit, "The file is too large: the limit is %d MB.", MaxFileSize>>20)
	errPages    = refuse(OverLimit, "The file has too many pages: the limit is 5,000 pages, slides or sheets.")
	errTextSize = refuse(OverLimit, "The file has too much text: the limit is %d MB.", MaxTextSize>>20)
	errUnpacked = refuse(OverLimit, "The file is too large when unpacked: the limit is %d MB.", maxUnpackedSize>>20)
	errMemory   = refuse(OverLimit, "Reading the file takes more memory than the limit allows. Split it into parts.")
	errTime     = refuse(OverLimit, "Reading the file takes more time than the limit allows. Split it into parts.")

	errTimeInterpreted = refuse(OverLimit, "Reading the PDF takes more time than the limit allows, because this "+
		"server forbids executable memory. Its admin can take MemoryDenyWriteExecute out of the systemd unit.")
)

func errScan(pages int) *Error {
	err := refuse(NoText,
		"The PDF has no text: its pages are pictures, as in a scan. Run text recognition (OCR) on it.")
	err.Pages = pages
	return err
}

func errDamaged(kind format) *Error {
	return refuse(Damaged, "The %s file is damaged or incomplete. Save or download it again.", kind)
}

func errOldFormat(ending string) *Error {
	return refuse(OldFormat, "The old %s format is not supported. Save the file as %s.", ending, successors[ending])
}
