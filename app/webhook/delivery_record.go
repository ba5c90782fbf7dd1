package webhook

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"
)

// Deliveries is the collection of deliveries.
const Deliveries = "webhook_deliveries"

// Deliveries' statuses.
const (
	Pending   = "pending"
	Delivered = "delivered"
	Failed    = "failed"
)

// isPending is the SQL condition that the partial index of deliveries serves.
const isPending = "status = 'pending'"

// Delivery is one event on its way to one webhook.
type Delivery struct{ core.BaseRecordProxy }

func (*Delivery) CollectionName() string { return Deliveries }

func (d *Delivery) Payload() string               { return d.GetString("payload") }
func (d *Delivery) Status() string                { return d.GetString("status") }
func (d *Delivery) Attempts() int                 { return d.GetInt("attempts") }
func (d *Delivery) NextAttemptAt() types.DateTime { return d.GetDateTime("nextAttemptAt") }

func (d *Delivery) SetWebhook(v string)               { d.SetRaw("webhook", v) }
func (d *Delivery) SetEvent(v string)                 { d.SetRaw("event", v) }
func (d *Delivery) SetPayload(v types.JSONRaw)        { d.SetRaw("payload", v) }
func (d *Delivery) SetUser(v string)                  { d.SetRaw("user", v) }
func (d *Delivery) SetStatus(v string)                { d.SetRaw("status", v) }
func (d *Delivery) SetAttempts(v int)                 { d.SetRaw("attempts", float64(v)) }
func (d *Delivery) SetNextAttemptAt(v types.DateTime) { d.SetRaw("nextAttemptAt", v) }
func (d *Delivery) SetResponseStatus(v int)           { d.SetRaw("responseStatus", float64(v)) }
func (d *Delivery) SetFailure(v string)               { d.SetRaw("error", v) }
