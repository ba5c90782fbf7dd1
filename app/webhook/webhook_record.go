package webhook

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/records"
)

// Webhooks is the collection of webhooks.
const Webhooks = "webhooks"

// Secrets are the fields of a webhook that can be written but never read.
var Secrets = []string{"secret"}

// Webhook is an address, and the events that are sent to it.
type Webhook struct{ core.BaseRecordProxy }

// AsWebhook gives a record of Webhooks its type.
func AsWebhook(record *core.Record) *Webhook { return records.As[Webhook](record) }

func (*Webhook) CollectionName() string { return Webhooks }

func (w *Webhook) URL() string    { return w.GetString("url") }
func (w *Webhook) Secret() string { return w.GetString("secret") }

func (w *Webhook) SetURL(v string)    { w.SetRaw("url", v) }
func (w *Webhook) SetSecret(v string) { w.SetRaw("secret", v) }

// Stored is the webhook as it was read, before any change.
func (w *Webhook) Stored() *Webhook { return AsWebhook(w.Original()) }
