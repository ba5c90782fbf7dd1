package model

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const (
	anthropicTokenPrefix = "sk-ant-oat"
	anthropicTokenBeta   = "oauth-2025-04-20"

	// shortestSecret keeps a header value such as "1" from blanking out digits in every message.
	shortestSecret = 4
)

// headersFor picks the headers of every call to p. The admin's own come last, so they win.
func headersFor(p Provider) http.Header {
	h := http.Header{"User-Agent": {"Chatkeep"}, "Accept": {"application/json"}, "Content-Type": {"application/json"}}
	if p.API == anthropicAPI {
		h.Set("Anthropic-Version", anthropicVersion)
	}
	key := strings.TrimSpace(p.Key)
	switch {
	case key == "":
	case p.Preset == "azure" && p.API != anthropicAPI: // older routes take a key only in this header
		h.Set("Api-Key", key)
		h.Set("Authorization", "Bearer "+key)
	case p.API != anthropicAPI:
		h.Set("Authorization", "Bearer "+key)
	case strings.HasPrefix(key, anthropicTokenPrefix):
		h.Set("Authorization", "Bearer "+key)
		h.Set("Anthropic-Beta", anthropicTokenBeta)
	default:
		h.Set("X-Api-Key", key)
	}
	for name, value := range p.Headers {
		h.Set(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	maps.DeleteFunc(h, func(_ string, values []string) bool { return values[0] == "" })
	return h
}

// scrub blanks out whatever could be a credential: providers like to quote the one they refused.
func (e *endpoint) scrub(message string) string {
	secrets := []string{strings.TrimSpace(e.provider.Key)}
	for _, value := range e.provider.Headers {
		value = strings.TrimSpace(value)
		_, afterScheme, _ := strings.Cut(value, " ")
		secrets = append(secrets, value, afterScheme)
	}
	password, _ := e.base.User.Password()
	secrets = append(secrets, password)
	for _, values := range e.base.Query() {
		secrets = append(secrets, values...)
	}
	// Longest first, or a secret that contains another would be left half visible.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })

	var pairs []string
	for _, secret := range secrets {
		if len(secret) >= shortestSecret {
			pairs = append(pairs, secret, "[hidden]", url.QueryEscape(secret), "[hidden]")
		}
	}
	return strings.NewReplacer(pairs...).Replace(message)
}
