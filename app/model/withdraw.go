package model

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/chatkeep/chatkeep/app/lazy"
)

// What can be withdrawn besides a field of the body, which goes by its own name.
const (
	fieldTools = "tools"
	// fieldEarlierCalls are the history's calls in the API's own form. Withdrawn, they are sent as text.
	fieldEarlierCalls = "earlier tool calls"
	// fieldChatCompletions and fieldOllamaChat are routes. Withdrawn, another API is spoken.
	fieldChatCompletions = "/chat/completions"
	fieldOllamaChat      = "/api/chat"
)

var (
	saysResponses = lazy.Regexp(`(?i)v1/responses|responses (api|endpoint)`)
	saysHistory   = lazy.Regexp(`(?i)signature|encrypted.content|passed back|required following item|` +
		`thinking\W{0,3} blocks?|tool_(use|call)\W{0,3}.?id|role\W{1,3}tool`)
	saysTools = lazy.Regexp(`(?i)\btools?\b|tool.choice|tool.call|function.call|function_declarations|` +
		`for function`)
	// saysOneTool tells a fault in one tool's definition or call from a model that takes none.
	saysOneTool     = lazy.Regexp(`(?i)tools(\[|\.|\W+)\d|schema|function_declarations|too (many|long)|failed`)
	saysUnsupported = lazy.Regexp(`(?i)(un|n.t |no .{0,40})support|requires|not (permitted|allowed|enabled)|` +
		`unknown|unrecogni[sz]ed|unexpected|extra_forbidden|not available`)
	// saysMishap finds the words of saysUnsupported where they tell of a fault in the server.
	saysMishap       = lazy.Regexp(`(?i)(unknown|unexpected) (\w+ )?(error|exception|failure)`)
	saysUnknownField = lazy.Regexp(`(?i)(unknown|unrecogni[sz]ed|unexpected|unsupported|extra|additional)\W` +
		`((request|body|json|keyword|top.level|or \w+)\W){0,2}(field|param|propert|argument|key)|extra.inputs`)
	saysOutOfRange = lazy.Regexp(`(?i)less than|greater than|at (most|least)|range|m(ax|in)imum|` +
		`too (large|high|big|small|low)|exceed|[<>]|\\u003[ce]|(between|than|above|over|up to) \d|above .{0,30}limit`)
	// saysSpeaker finds "user" where it means a message's role and not the field.
	saysSpeaker = lazy.Regexp(`(?i)role\W{1,6}user|user\W{0,2}(role|message|turn|assistant)`)
	// saysPerson finds "user" where it means the person. Leaving the field out would get them past a ban.
	saysPerson = lazy.Regexp(`(?i)\b(blocked|banned|suspended|budget|quota|abuse)\b|` +
		`\buser\W+(has|have|was|does|may|not found|is not authori[sz]ed|request|account|input|content|prompt)\b`)
)

// fieldAliases are the other words by which providers name a field that they refuse.
var fieldAliases = map[string][]string{
	"stream_options":         {"include_usage"},
	"continue_final_message": {"add_generation_prompt"},
	"thinking":               {"adaptive"},
	"metadata":               {"user_id"},
	"include":                {"encrypted content"},
	"reasoning":              {"reasoning summaries"},
}

// refusedFields returns what a failure blames among the things that Chatkeep added, and
// whether that would be so in any request.
func (d *draft) refusedFields(failure *Error) (fields []string, lasting bool) {
	if failure == nil || failure.report == "" || failure.Fault == Overflow {
		return nil, false
	}
	if saysNoCredit().MatchString(failure.report) || failure.RateLimited || deniesAccess(failure) {
		return nil, false
	}
	words := withoutQuotedRequest(failure.report)
	has := func(field string) bool { return slices.Contains(d.added, field) }
	isRefusal := failure.Fault == Refused || saysUnsupported().MatchString(saysMishap().ReplaceAllString(words, ""))
	lacksRoute := failure.Status == http.StatusNotFound && !strings.Contains(words, d.req.Model)
	switch {
	case !isRefusal:
		return nil, false
	case has(fieldChatCompletions) && saysResponses().MatchString(words):
		return []string{fieldChatCompletions}, true
	case has(fieldOllamaChat) && lacksRoute:
		return []string{fieldOllamaChat}, true
	case has(fieldEarlierCalls) && saysHistory().MatchString(words):
		return []string{fieldEarlierCalls}, false
	}
	if named := d.fieldsNamedIn(words); len(named) > 0 {
		return named, true
	}
	if has(fieldTools) && saysTools().MatchString(words) {
		return []string{fieldTools}, saysUnsupported().MatchString(words) && !saysOneTool().MatchString(words)
	}
	if saysUnknownField().MatchString(words) && !d.namesOption(words) { // but not which
		return slices.DeleteFunc(slices.Clone(d.added), isNeeded), true
	}
	return nil, false
}

func (d *draft) namesOption(words string) bool {
	for name := range d.req.Options {
		if hasWord(words, name) {
			return true
		}
	}
	return false
}

// isNeeded reports whether a reply would be another without the field, so that only its name withdraws it.
func isNeeded(field string) bool {
	return field == fieldTools || field == "store" || strings.ContainsAny(field, "/ ") || isCap(field)
}

func isCap(field string) bool { return strings.HasPrefix(field, "max_") }

func (d *draft) fieldsNamedIn(words string) (named []string) {
	words = saysSpeaker().ReplaceAllString(words, "")
	outOfRange := saysOutOfRange().MatchString(words)
	for _, field := range d.added {
		name, _, isOwnValue := strings.Cut(field, "=")
		isNamed := func(alias string) bool { return hasWord(words, alias) }
		switch {
		case field == fieldTools, strings.ContainsAny(field, "/ "):
		case (field == d.userField || field == "metadata") && saysPerson().MatchString(words):
		case isCap(field) && outOfRange != isOwnValue: // only a cap that Chatkeep chose is lowered
		case isNamed(name), slices.ContainsFunc(fieldAliases[name], isNamed):
			named = append(named, field)
		}
	}
	return named
}

func hasWord(text, word string) bool {
	return regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(word) + `\b`).MatchString(text)
}

// withoutQuotedRequest drops from an error's body the copies of the request that validators put in it,
// in which any field, and any word of a user's, could seem to be blamed.
func withoutQuotedRequest(body string) string {
	report := parseReport([]byte(body))
	problems := report.json.Get(`[detail,message.detail,error.detail].#(0)`)
	if problems.IsArray() {
		return problems.Get("#.[type,loc,msg]").Raw
	}
	words, _, _ := strings.Cut(report.words, "'input': {")
	return words + " " + report.json.Get("[error.param,error.code,param]").Raw
}
