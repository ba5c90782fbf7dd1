package agent

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/records"
)

// Providers is the collection of providers.
const Providers = "providers"

// Provider is a server of models.
type Provider struct{ core.BaseRecordProxy }

// AsProvider gives a record of Providers its type.
func AsProvider(record *core.Record) *Provider { return records.As[Provider](record) }

func (*Provider) CollectionName() string { return Providers }

func (p *Provider) Name() string     { return p.GetString("name") }
func (p *Provider) API() string      { return p.GetString("api") }
func (p *Provider) Preset() string   { return p.GetString("preset") }
func (p *Provider) URL() string      { return p.GetString("url") }
func (p *Provider) Pool() string     { return p.GetString("pool") }
func (p *Provider) Key() string      { return p.GetString("key") }
func (p *Provider) HasKey() bool     { return p.GetBool("hasKey") }
func (p *Provider) Continue() string { return p.GetString("continue") }
func (p *Provider) Updated() string  { return p.GetString("updated") }
func (p *Provider) Concurrency() int { return p.GetInt("concurrency") }

func (p *Provider) SetName(v string)     { p.SetRaw("name", v) }
func (p *Provider) SetAPI(v string)      { p.SetRaw("api", v) }
func (p *Provider) SetURL(v string)      { p.SetRaw("url", v) }
func (p *Provider) SetKey(v string)      { p.SetRaw("key", v) }
func (p *Provider) SetHasKey(v bool)     { p.SetRaw("hasKey", v) }
func (p *Provider) SetContinue(v string) { p.SetRaw("continue", v) }

// Stored is the provider as it was read, before any change.
func (p *Provider) Stored() *Provider { return AsProvider(p.Original()) }

// Headers go with every request to the provider.
func (p *Provider) Headers() (map[string]string, error) {
	return records.JSON[map[string]string](p.Record, "headers")
}

// Withdrawn lists, by model, the fields that Chatkeep no longer sends because they were refused.
func (p *Provider) Withdrawn() map[string][]string {
	withdrawn, _ := records.JSON[map[string][]string](p.Record, "withdrawn") // only the server writes it
	return withdrawn
}

// ForgetWithdrawn has every field tried again.
func (p *Provider) ForgetWithdrawn() { p.Set("withdrawn", nil) }

func (p *Provider) SetHeaders(v any) { p.Set("headers", v) }
