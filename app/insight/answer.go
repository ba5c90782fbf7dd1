package insight

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"golang.org/x/text/language"
)

const (
	maxSummary = 1000 // characters
	maxTopic   = 40   // characters
	maxTopics  = 5
	// maxLanguage leaves room for a language's name, which some models give in place of its code.
	maxLanguage = 30
	// maxAnswer bounds the search for JSON, which starts again at each brace.
	maxAnswer = 32 << 10
)

var sentiments = []string{"positive", "neutral", "negative", "mixed"}

// Insights is what a model found in a chat, besides its summary.
type Insights struct {
	Topics    []string `json:"topics"`
	Sentiment string   `json:"sentiment"`
	Resolved  bool     `json:"resolved"`
	Language  string   `json:"language"`
}

type findings struct {
	summary string
	Insights
}

// parseAnswer takes the last valid object in a model's answer, whatever surrounds
// it. An earlier one may be a draft, or a quotation from the chat.
func parseAnswer(answer string) (findings, error) {
	if strings.TrimSpace(answer) == "" {
		return findings{}, errors.New("the model wrote nothing; if it reasons first, raise the agent's reply limit")
	}
	var best findings
	failure := fmt.Errorf("the model's answer holds no JSON object; it begins “%s”", oneLine(answer, 60))
	rest := answer[max(0, len(answer)-maxAnswer):]
	for strings.Contains(rest, "{") {
		rest = rest[strings.IndexByte(rest, '{'):]
		var object json.RawMessage
		if err := json.NewDecoder(strings.NewReader(rest)).Decode(&object); err != nil {
			rest = rest[1:]
			continue
		}
		rest = rest[len(object):]
		if found, err := validate(gjson.ParseBytes(object)); err == nil {
			best, failure = found, nil
		} else if failure != nil {
			failure = fmt.Errorf("the model's answer is not valid: %w", err)
		}
	}
	return best, failure
}

// validate accepts what has only one reading, such as "Positive" or "true" in quotes.
func validate(object gjson.Result) (findings, error) {
	f := findings{summary: oneLine(object.Get("summary").Str, maxSummary)}
	if f.summary == "" {
		return f, errors.New("it has no summary")
	}
	if nested := object.Get("insights"); nested.IsObject() {
		object = nested
	}
	word := func(field string) string { return strings.ToLower(oneLine(object.Get(field).String(), maxLanguage)) }

	f.Sentiment = word("sentiment")
	if !slices.Contains(sentiments, f.Sentiment) {
		return f, fmt.Errorf("the sentiment %q is none of %s", f.Sentiment, strings.Join(sentiments, ", "))
	}
	f.Resolved = word("resolved") == "true"
	if !f.Resolved && word("resolved") != "false" {
		return f, errors.New("resolved is neither true nor false")
	}
	f.Language = strings.ToLower(oneLine(object.Get("language").Str, maxLanguage))
	if tag, err := language.Parse(f.Language); err == nil {
		f.Language = tag.String()
	}

	// One spelling for each topic, so that the overview can count them.
	f.Topics = []string{}
	for _, item := range object.Get("topics").Array() {
		topic := oneLine(strings.ToLower(item.Str), maxTopic)
		if topic != "" && len(f.Topics) < maxTopics && !slices.Contains(f.Topics, topic) {
			f.Topics = append(f.Topics, topic)
		}
	}
	return f, nil
}

// oneLine keeps the first limit characters of text, without line breaks or control characters.
func oneLine(text string, limit int) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return strings.TrimSpace(fmt.Sprintf("%.*s", limit, strings.Join(words, " ")))
}
