package webhook

import (
	"cmp"
	"net/netip"
	"net/url"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"
	"github.com/spf13/cast"

	"github.com/chatkeep/chatkeep/app/config"
	"github.com/chatkeep/chatkeep/app/outbound"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// SetSecret takes the secret from a request's body. One that is left out stays.
// It may follow a change of URL, since only signatures are ever sent.
func SetSecret(record *core.Record, body records.Fields) error {
	webhook := AsWebhook(record)
	webhook.SetSecret(cmp.Or(records.Trim(cast.ToString(body["secret"])), webhook.Stored().Secret()))
	return nil
}

// Prepare checks a webhook that is about to be saved.
func (s *Sender) Prepare(_ core.App, record *core.Record) error {
	webhook := AsWebhook(record)
	webhook.SetURL(records.Trim(webhook.URL()))
	address, err := url.Parse(webhook.URL())
	if err != nil || address.Hostname() == "" || config.HTTPURL.Validate(webhook.URL()) != nil {
		return problem.Invalid("url", "the URL must start with http:// or https://")
	}
	if webhook.URL() != webhook.Stored().URL() && s.isSurelyRefused(address.Hostname()) {
		return problem.Invalid("url", "%s", outbound.ErrNotPublic)
	}
	_, err = keyOf(webhook.Secret())
	return err
}

// isSurelyRefused tells an admin at once what the guard would say later. It looks up no name.
func (s *Sender) isSurelyRefused(host string) bool {
	refuses := func(host string) bool {
		address, err := netip.ParseAddr(host)
		return err == nil && outbound.Check(address, s.allowed) != nil
	}
	if strings.EqualFold(host, "localhost") {
		return refuses("127.0.0.1") && refuses("::1")
	}
	return refuses(host)
}

// RetryIfMended makes a webhook's pending deliveries due, if it has just been given another URL or secret.
func RetryIfMended(tx core.App, webhook *core.Record) error {
	if len(records.Changed(webhook, webhook.Original(), "url", "secret")) == 0 {
		return nil
	}
	pending := dbx.And(dbx.HashExp{"webhook": webhook.Id}, dbx.NewExp(isPending))
	_, err := tx.DB().Update(Deliveries, dbx.Params{"nextAttemptAt": types.NowDateTime()}, pending).Execute()
	return problem.Wrap(err, "make the webhook's deliveries due")
}
