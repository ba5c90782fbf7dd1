package agent

import (
	"cmp"
	"strings"

	"github.com/spf13/cast"
	"golang.org/x/net/http/httpguts"

	"github.com/chatkeep/chatkeep/app/config"
	"github.com/chatkeep/chatkeep/app/pool"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// ProviderSecrets are the fields of a provider that can be written but never read.
var ProviderSecrets = []string{"key", "headers"}

// PrepareProvider fills in and checks a provider that is about to be saved or tried.
func PrepareProvider(provider *Provider) error {
	key, address := strings.TrimSpace(provider.Key()), strings.TrimSpace(provider.URL())
	provider.SetKey(key)
	provider.SetHasKey(key != "")
	provider.SetURL(address)
	provider.SetAPI(cmp.Or(provider.API(), "openai"))
	provider.SetContinue(cmp.Or(provider.Continue(), continueAuto))

	if provider.Pool() != "" && !pool.IsName(provider.Pool()) {
		return problem.Invalid("pool", pool.NameRule)
	}
	if address == "" && provider.Pool() == "" || config.HTTPURL.Validate(address) != nil {
		return problem.Invalid("url", "the URL must start with http:// or https://")
	}
	if !httpguts.ValidHeaderFieldValue(key) {
		return problem.Invalid("key", "the key holds a line break or another control character")
	}
	return records.PrepareHeaders(provider.Record)
}

// SetProviderSecrets takes a provider's key and headers from a request's body. Those that
// are left out stay, unless the URL changes, which would be a way to read them.
func SetProviderSecrets(provider *Provider, body records.Fields) error {
	stored := provider.Stored()
	key := strings.TrimSpace(cast.ToString(body["key"]))
	if key == "" && !cast.ToBool(body["clearKey"]) {
		key = stored.Key()
		if key != "" && !records.SameURL(provider.URL(), stored.URL()) {
			return problem.Invalid("key", "enter the key again to use it with another URL, or remove it")
		}
	}
	provider.SetKey(key)
	return records.TakeHeaders(provider.Record, body)
}
