package agent

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cast"
	"golang.org/x/net/http/httpguts"

	"github.com/chatkeep/chatkeep/app/config"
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

	if address == "" || config.HTTPURL.Validate(address) != nil {
		return problem.Invalid("url", "the URL must start with http:// or https://")
	}
	if !httpguts.ValidHeaderFieldValue(key) {
		return problem.Invalid("key", "the key holds a line break or another control character")
	}
	headers, err := provider.Headers()
	if err != nil {
		return problem.Invalid("headers", "headers must be a JSON object of names and text values")
	}
	for name, value := range headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return problem.Invalid("headers", "the header %q is not valid in HTTP", name)
		}
	}
	provider.SetHeaderNames(slices.Sorted(maps.Keys(headers)))
	return nil
}

// SetProviderSecrets takes a provider's key and headers from a request's body. Those that
// are left out stay, unless the URL changes, which would be a way to read them.
func SetProviderSecrets(provider *Provider, body records.Fields) error {
	stored := provider.Stored()
	moved := !sameURL(provider.URL(), stored.URL())

	key := strings.TrimSpace(cast.ToString(body["key"]))
	keepsKey := key == "" && !cast.ToBool(body["clearKey"])
	if keepsKey {
		key = stored.Key()
	}
	// The admin UI cannot read the headers either, and sends them back as null or empty.
	headers := body["headers"]
	keepsHeaders := headers == nil || headers == "" || headers == "null"
	if keepsHeaders {
		headers = stored.Get("headers")
	}
	provider.SetKey(key)
	provider.SetHeaders(headers)

	switch {
	case moved && keepsKey && key != "":
		return problem.Invalid("key", "enter the key again to use it with another URL, or remove it")
	case moved && keepsHeaders && hasHeaders(stored):
		return problem.Invalid("headers", "enter the headers again to use them with another URL, or remove them")
	default:
		return nil
	}
}

func sameURL(a, b string) bool {
	return strings.TrimRight(strings.TrimSpace(a), "/") == strings.TrimRight(strings.TrimSpace(b), "/")
}

func hasHeaders(provider *Provider) bool {
	headers, err := provider.Headers()
	return err != nil || len(headers) > 0
}
