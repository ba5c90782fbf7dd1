package reply

import (
	"slices"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/app/problem"
)

// Why a reply lacks some of its documents.
const (
	filesExcerpted  = "files_excerpted"
	filesUnreadable = "files_unreadable"
	pagesLeftOut    = "pages_left_out"
	documentsUnread = "documents_unread"
	passagesLeftOut = "passages_left_out"
)

const (
	// planQuestions is how many of the user's messages say what a follow-up is about.
	planQuestions = 3
	// maxPlanQuestions is how many do if those are all follow-ups themselves, of at most fragmentWords telling words.
	maxPlanQuestions = 10
	fragmentWords    = 2
	// toolShare is the part of the request that is kept for the descriptions of tools, which are not yet known.
	toolShare = 8
	// maxPlanTokens keeps a plan within maxRequestBytes, however large the context is.
	maxPlanTokens = maxRequestBytes / 5
)

// planner decides what a request gets of a chat's files and libraries.
type planner struct {
	*task
	client  *agent.Client
	library *document.Library
	// questions are the user's last messages, and files those attached on the branch; both newest first.
	questions []string
	files     []*attachedFile
	// room is the tokens that are free beside the instructions and the prompt.
	room int
}

// makePlan waits for the files that are still being read, and plans for a request of budget tokens.
func (t *task) makePlan(client *agent.Client, budget int) (plan documentPlan, err error) {
	p := &planner{task: t, client: client, library: t.runner.opts.Documents}
	session := t.session
	scope := document.ChatScope(t.usableWorkspace(session.Workspace), client.AgentID, client.BaseID, session.IsGroup)
	searchable, unread, err := p.library.Survey(scope)
	if err != nil {
		return plan, err
	}
	// A reply that began without the libraries goes on without them.
	searchable = searchable && !t.hasBegun()
	if unread > 0 && !t.hasBegun() {
		const detail = "Some documents of the library were still being read, and were not searched."
		plan.LeftOut = append(plan.LeftOut, Omission{Reason: documentsUnread, Detail: detail})
	}
	attached, err := p.library.AttachedFiles(t.runner.chats, session.ID)
	if err != nil || (!searchable && len(attached) == 0) {
		return plan, err
	}

	if err := p.measure(attached, min(budget, maxPlanTokens)); err != nil {
		return plan, err
	}
	var found []document.Passage
	if searchable {
		found, err = p.retrieve(scope, libraryPassages)
	}
	if err == nil {
		err = p.fill(&plan, found)
	}
	return plan, problem.Wrap(err, "read the documents")
}

// measure walks up the branch, for as long as it has questions or files to give.
func (p *planner) measure(attached map[string][]chat.Attachment, budget int) error {
	instructions, err := p.workspaceInstructions()
	if err != nil {
		return err
	}
	p.room = budget - sizeOf(p.client.Instructions+instructions).tokens - sizeOf(citeInstruction).tokens
	if len(p.client.Tools) > 0 {
		p.room -= budget / toolShare
	}

	var history, results int
	needsQuestions := true
	for next, err := range turnsBefore(p.runner.chats, p.session.ID, p.record.Prompt()) {
		if err != nil {
			return err
		}
		said := sizeOf(next.question).plus(sizeOf(next.answer)).tokens + len(next.images)*tokensPerImage
		if len(p.questions) == 0 {
			p.room -= said
		} else {
			history, results = history+said, results+next.size().tokens-said
		}
		for _, file := range attached[next.id] {
			p.files = append(p.files, &attachedFile{
				Attachment:    file,
				message:       next.id,
				history:       history + min(results, budget/2), // old results are shortened to half of a request
				imagesRefused: next.hadImagesRefusedBy(p.client),
			})
		}
		delete(attached, next.id)

		if needsQuestions {
			p.questions = append(p.questions, next.question)
			needsQuestions = p.needsQuestions()
		}
		if !needsQuestions && len(attached) == 0 {
			break
		}
	}
	return nil
}

func (p *planner) needsQuestions() bool {
	hasSubject := func(question string) bool { return !hasFewWords(question, fragmentWords) }
	n := len(p.questions)
	return n < planQuestions || n < maxPlanQuestions && !slices.ContainsFunc(p.questions, hasSubject)
}

// fill gives whole the files that fit, newest first. Passages of the others, and of the libraries, get the rest.
func (p *planner) fill(plan *documentPlan, found []document.Passage) error {
	if err := p.readFiles(); err != nil {
		return err
	}
	var forLibraries int
	if len(found) > 0 {
		forLibraries = min(libraryTokens, p.room/4)
	}
	room, excerpted := p.chooseWhole(0, forLibraries)
	if len(excerpted) > 0 {
		room, excerpted = p.chooseWhole(min(p.excerptTokens(), p.room/3), forLibraries)
	}
	if err := p.awaitFiles(excerpted); err != nil {
		return err
	}
	for _, file := range slices.Backward(p.files) {
		if err := p.addToPlan(plan, file); err != nil {
			return err
		}
	}

	excerptRoom := min(room, p.excerptTokens())
	if len(found) > 0 {
		excerptRoom = min(excerptRoom, room*2/3)
	}
	excerpts, err := p.excerptsOf(excerpted)
	if err != nil {
		return err
	}
	room -= plan.addPassages(excerpts, excerptRoom)
	used := plan.addPassages(found, min(room, p.room/2, libraryTokens))
	if used == 0 && len(found) > 0 {
		const detail = "The library has passages that match, but the model's context had no room for them."
		plan.LeftOut = append(plan.LeftOut, Omission{Reason: passagesLeftOut, Detail: detail})
	}
	return nil
}

// chooseWhole marks the files that fit along with the turns since theirs, and the two reserves.
// It returns the tokens that are then left, the reserves among them, and the files that need excerpts.
func (p *planner) chooseWhole(forExcerpts, forLibraries int) (room int, excerpted []*attachedFile) {
	var given, history int
	for _, file := range p.files {
		free := p.room - forExcerpts - given - file.history
		if file.message != p.record.Prompt() { // one that has just been attached comes before the libraries
			free -= forLibraries
		}
		file.fit(free)
		switch {
		case file.given > 0:
			given, history = given+file.given, file.history
		case file.needsExcerpts():
			excerpted = append(excerpted, file)
		}
	}
	return p.room - given - history, excerpted
}
