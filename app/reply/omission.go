package reply

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/chatkeep/chatkeep/app/chat"
)

// Finish reasons of Chatkeep's own.
const (
	finishOverflow      = "context_overflow"
	finishImagesRefused = "images_refused"
	finishMaxSteps      = "max_steps"
	finishBlank         = "blank"
	// finishSteered means that a program had more input, which the next reply answers.
	finishSteered = "steered"
	// finishRequestRefused means that the provider does not take what a program has asked for.
	finishRequestRefused = "request_refused"
)

// Why something was left out of a request or a reply. A finish reason may be one too.
const (
	imagesRefused    = "images_refused"
	filesMissing     = "files_missing"
	filesUnsupported = "files_unsupported"
	tooLong          = "too_long"
	maxTokensLowered = "max_tokens"
	maxTokensCapped  = "max_tokens_capped"
	toolsUnsupported = "tools_unsupported"
	toolsUnavailable = "tools_unavailable"
	callsLimit       = "calls_limit"
	resultsShortened = "results_shortened"
	outputOmitted    = "output_omitted"
	choiceIgnored    = "tool_choice_ignored"
)

// These keep a reply's list of them small. The newest are kept.
const (
	maxOmissions   = 50
	maxDetailBytes = 2000
)

// Omission is an entry of a reply's leftOut.
type Omission struct {
	Reason string `json:"reason"`
	// Detail is a sentence for users.
	Detail    string   `json:"detail,omitempty"`
	Message   string   `json:"message,omitempty"`
	Files     []string `json:"files,omitempty"`
	MaxTokens int      `json:"maxTokens,omitzero"`
	Option    string   `json:"option,omitempty"`
}

var descriptions = map[string]string{
	imagesRefused:    "The model takes no images, so some were left out.",
	filesMissing:     "Some files are missing from the server's storage, and were left out.",
	filesUnsupported: "Some files are of a kind that the model cannot be sent, and were left out.",
	tooLong:          "An earlier message is too long for the model's context, and was left out.",
	maxTokensLowered: "The limit on this reply's length was lowered to fit the model's context.",
}

// DescribeLeftOut words a reply's leftOut for people, with each sentence once.
func DescribeLeftOut(message *chat.Message) []string {
	var sentences []string
	for _, omitted := range parseOmissions(message.LeftOut()) {
		sentence := cmp.Or(omitted.Detail, descriptions[omitted.Reason], "Something was left out of the request.")
		if len(omitted.Files) > 0 {
			sentence += fmt.Sprintf(" (%s)", strings.Join(omitted.Files, ", "))
		}
		if !slices.Contains(sentences, sentence) {
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

// note adds a lasting notice to the reply, unless it has it.
func (t *task) note(reason, detail string) {
	t.notes = addOmissions(t.notes, Omission{Reason: reason, Detail: clip(detail, maxDetailBytes)})
}

// omissions are the reply's leftOut.
func (t *task) omissions() []Omission { return addOmissions(slices.Clone(t.leftOut), t.notes...) }

func addOmissions(all []Omission, more ...Omission) []Omission {
	for _, next := range more {
		if !slices.ContainsFunc(all, func(known Omission) bool { return reflect.DeepEqual(known, next) }) {
			all = append(all, next)
		}
	}
	return all[max(0, len(all)-maxOmissions):]
}

func parseOmissions(stored string) (omissions []Omission) {
	_ = json.Unmarshal([]byte(stored), &omissions) // an empty or invalid value has none
	return omissions
}
