package ingest

import (
	"strings"

	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
)

// maxListed bounds a result's lists when every file is at fault.
const maxListed = 200

// Result is what a run has done.
type Result struct {
	StartedAt  types.DateTime `json:"startedAt"`
	FinishedAt types.DateTime `json:"finishedAt"`
	// Files is how many transcripts were found. Each is then read, unchanged or failed.
	Files     int `json:"files"`
	Read      int `json:"read"`
	Unchanged int `json:"unchanged"`
	Failed    int `json:"failed"`
	// Chats and Messages count what is new. A preview that was confirmed is a new message.
	Chats    int `json:"chats"`
	Messages int `json:"messages"`

	Failures []Problem `json:"failures"`
	// Warnings name the files in which lines were skipped.
	Warnings []Problem `json:"warnings"`
	// Notice says where a run looked that found nothing.
	Notice string `json:"notice"`
}

// Problem is what went wrong with a file, or with the whole source when File is empty.
type Problem struct {
	File  string `json:"file"`
	Error string `json:"error"`
}

func addProblem(problems []Problem, file, cause string) []Problem {
	if len(problems) == maxListed {
		return problems
	}
	cause, _, _ = strings.Cut(cause, "\n") // S3's errors go on with the whole response
	return append(problems, Problem{file, cause})
}

// forMember leaves out all that tells of the storage, and so of other people's agents.
func (r Result) forMember() Result {
	if len(r.Failures) > 0 {
		r.Failures = []Problem{{Error: "Some transcripts could not be read. An admin can see why."}}
	}
	r.Warnings, r.Notice = []Problem{}, ""
	return r
}

// Status is the state of syncing. Members get only Enabled.
type Status struct {
	Enabled         bool    `json:"enabled"`
	Source          string  `json:"source,omitzero"`
	IntervalSeconds float64 `json:"intervalSeconds,omitzero"`
	// Running is the run in progress, and Last the latest that went through all transcripts.
	Running *Result `json:"running,omitzero"`
	Last    *Result `json:"last,omitzero"`
}

// Status returns as much of the state as the actor may know.
func (s *Service) Status(actor access.Actor) Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !actor.IsAdmin() {
		return Status{Enabled: s.status.Enabled}
	}
	return s.status
}

func (s *Service) showProgress(soFar Result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.Running = &soFar
}

func (s *Service) showEnd(result Result, whole bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.Running = nil
	if whole {
		s.status.Last = &result
	}
}
