package usage

import (
	"errors"
	"net/http"
	"unicode/utf8"

	"github.com/chatkeep/chatkeep/app/model"
)

const (
	bytesPerToken    = 4
	tokensPerMessage = 4
	tokensPerImage   = 1000
)

// textSize adds up texts, to estimate their tokens.
type textSize struct{ bytes, runes int }

func (s *textSize) add(texts ...string) {
	for _, text := range texts {
		s.bytes += len(text)
		s.runes += utf8.RuneCountInString(text)
	}
}

// tokens counts a quarter for an ASCII character, and a whole one for a Chinese character of three bytes.
func (s textSize) tokens() int { return (2*s.runes + 3*(s.bytes-s.runes) + 7) / 8 }

func estimateInput(req model.Request) int {
	var size textSize
	size.add(req.System)
	for _, tool := range req.Tools {
		size.add(tool.Name, tool.Description, string(tool.Schema))
	}
	images := 0
	for _, m := range req.Messages {
		size.add(m.Text)
		images += len(m.Images)
		for _, call := range m.ToolCalls {
			size.add(call.Name, call.Arguments, call.Result.Text)
			images += len(call.Result.Images)
		}
	}
	return size.tokens() + len(req.Messages)*tokensPerMessage + images*tokensPerImage
}

// finalUsage is what an ended call has used. guess is the estimate of what was sent and received.
func finalUsage(reported, guess model.Usage, err error) (used model.Usage, estimated bool) {
	used = plausible(reported)
	switch {
	case err == nil && used.InputTokens > 0 && (used.OutputTokens > 0 || guess.OutputTokens == 0):
		return used, false
	case used == (model.Usage{}) && guess.OutputTokens == 0 && wasTurnedAway(err):
		return used, false
	}
	if used.InputTokens == 0 {
		used.InputTokens = guess.InputTokens
	}
	if err != nil || used.OutputTokens == 0 { // a broken stream may have reported only its first token
		used.OutputTokens = max(used.OutputTokens, guess.OutputTokens)
	}
	return used, true
}

// wasTurnedAway reports whether the provider did not take the request, and so charges nothing.
func wasTurnedAway(err error) bool {
	failure, ok := errors.AsType[*model.Error](err)
	return ok && (failure.Fault != model.Broken || failure.Status >= http.StatusBadRequest)
}
