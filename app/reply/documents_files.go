package reply

import (
	"errors"
	"fmt"
	"path"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/app/extract"
)

const (
	// bytesPerToken is the most that sizeOf ever takes for one, so a longer text need not be read to be measured.
	bytesPerToken = 4
	// maxScanPages is how many pages of a scan are sent, which is as many images as every provider takes.
	maxScanPages = 20
	// maxPageSources leaves room for other sources. A file with more pages is cited as a whole.
	maxPageSources = maxSources / 2
	// pageSourceBytes is how much of a whole file's page a reply keeps to show.
	pageSourceBytes = 2000
)

// measuring bounds how many files are in memory to be measured, since that comes before any reservation.
var measuring = make(chan struct{}, 2)

// attachedFile is a file on the branch, while a plan is made.
type attachedFile struct {
	chat.Attachment
	message string
	// history is the tokens of the turns that must be in the request for this file to be.
	history       int
	imagesRefused bool

	// text is zero for a text file that nobody has had to index.
	text document.Text
	// tokens is what all of it takes, or zero if that is certainly too much. pages holds only their starts.
	tokens int
	pages  []document.Page
	// given is the tokens that it gets, as text or as images.
	given int
}

func (f *attachedFile) needsExcerpts() bool { return f.given == 0 && f.text.State != document.Failed }

func (f *attachedFile) fit(free int) {
	switch {
	case f.text.IsScan() && !f.imagesRefused:
		f.given = max(0, min(f.text.Pages, maxScanPages, free/tokensPerImage)) * tokensPerImage
	case f.tokens <= free:
		f.given = f.tokens
	default:
		f.given = 0
	}
}

// readFiles has the documents read, and measures the files that may fit.
func (p *planner) readFiles() error {
	var documents []*attachedFile
	for _, file := range p.files {
		if file.Kind == chat.DocumentFile {
			documents = append(documents, file)
		}
	}
	if err := p.awaitFiles(documents); err != nil {
		return err
	}
	for _, file := range p.files {
		if err := p.measureFile(file); err != nil {
			return err
		}
		if file.Kind == chat.TextFile && (file.tokens == 0 || file.tokens > p.room-file.history) {
			if err := p.readAsDocument(file); err != nil {
				return err
			}
		}
	}
	return nil
}

// readAsDocument is for a text file that does not fit as it is. A web page may still fit without its markup.
func (p *planner) readAsDocument(file *attachedFile) error {
	file.Kind, file.tokens = chat.DocumentFile, 0
	if err := p.awaitFiles([]*attachedFile{file}); err != nil {
		return err
	}
	return p.measureFile(file)
}

// awaitFiles queues them all before it waits for the first.
func (p *planner) awaitFiles(files []*attachedFile) (err error) {
	for _, file := range files {
		if err := p.library.QueueAttachment(p.ctx, p.owner(), file.message, file.Attachment); err != nil {
			return err
		}
	}
	for _, file := range files {
		notice := fmt.Sprintf("Reading %.100s", file.Name)
		file.text, err = p.library.AwaitAttachment(p.ctx, file.Key, func() { p.setNotice(notice) })
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) measureFile(file *attachedFile) error {
	bytes := file.text.Bytes
	if file.Kind == chat.TextFile {
		bytes = file.Size / 2 // it may be UTF-16
	}
	if file.text.State == document.Failed || bytes > (p.room-file.history)*bytesPerToken {
		return nil
	}
	measuring <- struct{}{}
	defer func() { <-measuring }()

	if file.Kind == chat.TextFile {
		text, err := p.runner.chats.AttachmentText(file.Attachment)
		file.tokens = sizeOf(text + file.Name).plus(sizeOf("<file name=></file>")).tokens
		if errors.Is(err, chat.ErrNotText) { // its turn says so
			return nil
		}
		return err
	}
	pages, err := p.library.Pages(file.text)
	file.tokens = sizeOf(quotePages(file.Name, pages, maxSources, false)).tokens
	for _, page := range pages {
		file.pages = append(file.pages, document.Page{Number: page.Number, Text: startOfPage(page.Text)})
	}
	return err
}

// addToPlan records what has been decided for a file.
func (p *planner) addToPlan(plan *documentPlan, file *attachedFile) (err error) {
	plan.Tokens += file.given
	planned := plannedFile{Message: file.message, Key: file.Key}
	switch {
	case file.text.IsScan():
		err = p.planScan(&planned, file)
	case file.text.State == document.Failed:
		planned.leaveOut(filesUnreadable, file, "A file could not be read. "+file.text.Error)
	case file.given == 0:
		const detail = "“%.100s” is too long for the model's context, so the model got only its best passages."
		omitted := Omission{Reason: filesExcerpted, Message: file.message, Detail: fmt.Sprintf(detail, file.Name)}
		plan.LeftOut = append(plan.LeftOut, omitted)
	case file.Kind == chat.TextFile:
		return nil
	default:
		plan.addWhole(&planned, file)
	}

	if file.text.State == document.Ready && file.text.Scanned > 0 {
		const detail = "“%.100s” has pages that are pictures without text (%d of %d). The model did not get those."
		planned.note(pagesLeftOut, fmt.Sprintf(detail, file.Name, file.text.Scanned, file.text.Pages))
	}
	plan.Files = append(plan.Files, planned)
	return err
}

// planScan has the pages drawn now, while the reply holds no slot.
func (p *planner) planScan(planned *plannedFile, file *attachedFile) error {
	pages := file.given / tokensPerImage
	switch {
	case file.imagesRefused:
		planned.leaveOut(imagesRefused, file, "")
		return nil
	case pages == 0:
		planned.leaveOut(pagesLeftOut, file, "A scan's pages do not fit the model's context, and were left out.")
		return nil
	}
	p.setNotice(fmt.Sprintf("Reading %.100s", file.Name))
	_, err := p.library.PageImages(p.ctx, file.text, pages)
	if fault, isFault := errors.AsType[*extract.Error](err); isFault {
		planned.leaveOut(filesUnreadable, file, "A file could not be read. "+fault.Message)
		return nil
	}
	planned.Images = pages
	if pages < file.text.Pages {
		const detail = "“%.100s” is a scan of %d pages. The model got only the first %d."
		planned.note(pagesLeftOut, fmt.Sprintf(detail, file.Name, file.text.Pages, pages))
	}
	return err
}

func (p *documentPlan) addWhole(planned *plannedFile, file *attachedFile) {
	planned.Whole, planned.Source = true, len(p.Sources)+1
	planned.ByPage = len(p.Sources)+len(file.pages) <= maxPageSources
	source := chat.Source{Title: file.Name, Message: file.message, File: path.Base(file.Key)}
	if !planned.ByPage {
		p.Sources = append(p.Sources, source)
		return
	}
	for _, page := range file.pages {
		source.Page, source.Text = page.Number, page.Text
		p.Sources = append(p.Sources, source)
	}
}

func (f *plannedFile) leaveOut(reason string, file *attachedFile, detail string) {
	name := fmt.Sprintf("%.100s", file.Name)
	f.LeftOut = append(f.LeftOut, Omission{Reason: reason, Detail: detail, Message: f.Message, Files: []string{name}})
}

// note is for a file that the model gets in part.
func (f *plannedFile) note(reason, detail string) {
	f.LeftOut = append(f.LeftOut, Omission{Reason: reason, Detail: detail, Message: f.Message})
}

// startOfPage is a copy, so that the rest of the page need not stay in memory.
func startOfPage(text string) string {
	if len(text) <= pageSourceBytes {
		return text
	}
	return clip(text, pageSourceBytes) + "…"
}
