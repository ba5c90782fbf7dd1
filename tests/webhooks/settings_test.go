package webhooks

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestWebhooksAreForAdminsAndTheirSecretsForNobody(t *testing.T) {
	w := start(t, finished)
	w.ann.Ask("", "Hello")
	delivery := w.receiver.Await(1).ID
	valid := h.Fields{"url": w.receiver.URL, "events": []string{rated}, "secret": h.WebhookSecret}

	for _, outsider := range []*h.Client{w.Guest(), w.ann} {
		for i, res := range []h.Response{
			outsider.View("webhooks", w.webhook), outsider.View(deliveries, delivery),
			outsider.Create("webhooks", valid), outsider.Update("webhooks", w.webhook, valid),
			outsider.Delete("webhooks", w.webhook), outsider.Post(resendPath(delivery), nil),
		} {
			h.Equal(t, fmt.Sprint("the class of status of request ", i), res.Status/100, 4)
		}
		listed := outsider.List("webhooks", "").Num("items.#") + outsider.List(deliveries, "").Num("items.#")
		h.Equal(t, "listed records", listed, 0)
	}
	w.Owner().Update(deliveries, delivery, h.Fields{"payload": "{}"}).Want(403)
	w.Owner().List("webhooks", "secret ~ 'whsec'").Want(400)
	for _, admin := range []*h.Client{w.Admin(), w.Superuser()} {
		for _, res := range []h.Response{
			admin.Create("webhooks", valid), admin.List("webhooks", ""),
			admin.Update("webhooks", w.webhook, h.Fields{"secret": ""}),
		} {
			if strings.Contains(res.OK().Body, "whsec") {
				t.Errorf("the secret is in %s", res.Body)
			}
		}
	}

	for _, c := range []struct {
		field string
		value any
	}{
		{"url", ""}, {"url", "example.com/hook"}, {"url", "ftp://example.com"}, {"url", "http://:80"},
		{"events", []string{}}, {"events", []string{"reply.started"}},
		{"secret", ""}, {"secret", "hunter2"},
	} {
		fields := maps.Clone(valid)
		fields[c.field] = c.value
		if res := w.Owner().Create("webhooks", fields).Want(400); res.Str("data."+c.field+".message") == "" {
			t.Errorf("%s = %q: %s", c.field, c.value, res.Body)
		}
	}
}
