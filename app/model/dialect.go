package model

import (
	"net/url"
	"strings"
)

// A dialect is how one provider departs from the API that it claims to speak.
type dialect struct {
	hosted     bool   // is no local server, and so is not asked which one it is
	newLimit   bool   // calls the cap on a reply max_completion_tokens
	userField  string // names the user's id; empty where it would be refused
	noUsageAsk bool   // refuses stream_options, and reports usage unasked
	alternate  bool   // chat templates may insist that speakers take turns
	userFirst  bool   // insists that the user speaks first, as one that alternates does too
	noSampling bool   // refuses temperature, top_p and top_k

	// What tools and their calls must look like.
	plainSchemas   bool // takes only a part of JSON Schema
	shortCallIDs   bool // takes only ids of nine letters and digits
	signsCalls     bool // refuses a call without a thought signature
	wantsReasoning bool // refuses an assistant message without reasoning_content

	// How a trailing assistant message must be sent to be carried on.
	prefillFlags   bool // with continue_final_message
	prefillMarked  bool // marked as a prefix
	prefillBeta    bool // to /beta
	prefillTrimmed bool // without white space at its end
}

// defaultDialect suits most servers. It has vLLM's prefill flags because vLLM
// starts a new turn without them, while other local servers ignore them.
var defaultDialect = dialect{userField: "user", prefillFlags: true}

var presets = map[string]dialect{
	"ollama":   {userField: "user", plainSchemas: true},
	"llamacpp": {userField: "user", alternate: true},
	"lmstudio": {userField: "user", alternate: true},
	"vllm":     {userField: "user", alternate: true, prefillFlags: true},

	"openai":     {hosted: true, userField: "safety_identifier", newLimit: true},
	"azure":      {hosted: true, userField: "user", newLimit: true},
	"groq":       {hosted: true, userField: "user", newLimit: true},
	"anthropic":  {hosted: true, noSampling: true, prefillTrimmed: true},
	"openrouter": {hosted: true, userField: "user", prefillTrimmed: true},
	"gemini":     {hosted: true, plainSchemas: true, signsCalls: true},
	"deepseek":   {hosted: true, userField: "user_id", wantsReasoning: true, prefillMarked: true, prefillBeta: true},
	"mistral":    {hosted: true, noUsageAsk: true, alternate: true, shortCallIDs: true, prefillMarked: true},
}

// presetOfDomain also covers the hosts below each domain.
var presetOfDomain = map[string]string{
	"api.openai.com":                    "openai",
	"openai.azure.com":                  "azure",
	"services.ai.azure.com":             "azure",
	"cognitiveservices.azure.com":       "azure",
	"api.groq.com":                      "groq",
	"api.anthropic.com":                 "anthropic",
	"openrouter.ai":                     "openrouter",
	"generativelanguage.googleapis.com": "gemini",
	"api.deepseek.com":                  "deepseek",
	"mistral.ai":                        "mistral",
	"ollama.com":                        "ollama",
}

const ollamaPort = "11434"

// presetAt is the preset that an address implies, or "".
func presetAt(base *url.URL) string {
	for host := strings.ToLower(base.Hostname()); host != ""; _, host, _ = strings.Cut(host, ".") {
		if preset, ok := presetOfDomain[host]; ok {
			return preset
		}
	}
	if base.Port() == ollamaPort {
		return "ollama"
	}
	return ""
}

func dialectOf(preset string) dialect {
	if d, ok := presets[preset]; ok {
		return d
	}
	return defaultDialect
}
