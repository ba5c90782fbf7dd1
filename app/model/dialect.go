package model

import (
	"net/url"
	"strings"
)

// A dialect is how one provider departs from the API that it claims to speak.
type dialect struct {
	limitField string // names the cap on the reply's length
	userField  string // names the user's id; empty where it would be refused
	askUsage   bool   // takes stream_options, without which no usage is reported
	alternate  bool   // chat templates may insist that speakers take turns
	noSampling bool   // refuses temperature, top_p and top_k

	// How a trailing assistant message must be sent to be carried on.
	prefillFlags   bool // with continue_final_message
	prefillBeta    bool // to /beta, marked as a prefix
	prefillTrimmed bool // without white space at its end
}

// defaultDialect suits most servers. It has vLLM's prefill flags because vLLM
// starts a new turn without them, while other local servers ignore them.
var defaultDialect = dialect{limitField: "max_tokens", userField: "user", askUsage: true, prefillFlags: true}

var presets = map[string]dialect{
	"ollama":     {limitField: "max_tokens", userField: "user", askUsage: true},
	"llamacpp":   {limitField: "max_tokens", userField: "user", askUsage: true, alternate: true},
	"vllm":       {limitField: "max_tokens", userField: "user", askUsage: true, alternate: true, prefillFlags: true},
	"openai":     {limitField: "max_completion_tokens", userField: "safety_identifier", askUsage: true},
	"anthropic":  {limitField: "max_tokens", askUsage: true, noSampling: true, prefillTrimmed: true},
	"openrouter": {limitField: "max_tokens", userField: "user", askUsage: true, prefillTrimmed: true},
	"gemini":     {limitField: "max_tokens"},
	"deepseek":   {limitField: "max_tokens", userField: "user", askUsage: true, prefillBeta: true},
}

var presetOfHost = map[string]string{
	"api.openai.com":                    "openai",
	"api.anthropic.com":                 "anthropic",
	"openrouter.ai":                     "openrouter",
	"generativelanguage.googleapis.com": "gemini",
	"api.deepseek.com":                  "deepseek",
	"ollama.com":                        "ollama",
}

const ollamaPort = "11434"

func dialectOf(preset string, base *url.URL) dialect {
	if preset == "" {
		preset = presetOfHost[strings.ToLower(base.Hostname())]
	}
	if preset == "" && base.Port() == ollamaPort {
		preset = "ollama"
	}
	if d, ok := presets[preset]; ok {
		return d
	}
	return defaultDialect
}
