package chat

import (
	"maps"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/spf13/cast"
	"golang.org/x/net/http/httpguts"

	"github.com/chatkeep/chatkeep/app/config"
)

// ProviderSecrets are the fields of a provider that can be written but never read.
var ProviderSecrets = []string{"key", "headers"}

// PrepareProvider fills in and checks a provider that is about to be saved or tried.
func PrepareProvider(provider *core.Record) error {
	key, address := strings.TrimSpace(provider.GetString("key")), strings.TrimSpace(provider.GetString("url"))
	provider.Load(Fields{"key": key, "hasKey": key != "", "url": address})
	setDefault(provider, "api", "openai")
	setDefault(provider, "continue", "instruct")

	if address == "" || config.HTTPURL.Validate(address) != nil {
		return Invalid("url", "the URL must start with http:// or https://")
	}
	if !httpguts.ValidHeaderFieldValue(key) {
		return Invalid("key", "the key holds a line break or another control character")
	}
	headers, err := JSONField[map[string]string](provider, "headers")
	if err != nil {
		return Invalid("headers", "headers must be a JSON object of names and text values")
	}
	for name, value := range headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return Invalid("headers", "the header %q is not valid in HTTP", name)
		}
	}
	provider.Set("headerNames", jsonList(slices.Sorted(maps.Keys(headers))))
	return nil
}

// SetProviderSecrets takes a provider's key and headers from a request's body. Those that
// are left out stay, unless the URL changes, which would be a way to read them.
func SetProviderSecrets(provider *core.Record, body Fields) error {
	stored := provider.Original()
	moved := !sameURL(provider.GetString("url"), stored.GetString("url"))

	key := strings.TrimSpace(cast.ToString(body["key"]))
	keepsKey := key == "" && !cast.ToBool(body["clearKey"])
	if keepsKey {
		key = stored.GetString("key")
	}
	// The admin UI cannot read the headers either, and sends them back as null or empty.
	headers := body["headers"]
	keepsHeaders := headers == nil || headers == "" || headers == "null"
	if keepsHeaders {
		headers = stored.Get("headers")
	}
	provider.Load(Fields{"key": key, "headers": headers})

	switch {
	case moved && keepsKey && key != "":
		return Invalid("key", "enter the key again to use it with another URL, or remove it")
	case moved && keepsHeaders && hasHeaders(stored):
		return Invalid("headers", "enter the headers again to use them with another URL, or remove them")
	default:
		return nil
	}
}

func sameURL(a, b string) bool {
	return strings.TrimRight(strings.TrimSpace(a), "/") == strings.TrimRight(strings.TrimSpace(b), "/")
}

func hasHeaders(provider *core.Record) bool {
	headers, err := JSONField[Fields](provider, "headers")
	return err != nil || len(headers) > 0
}
