package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/webhook"
)

// bindWebhooks keeps the webhooks' secrets, and tells the sender of webhooks and deliveries once they are saved.
func bindWebhooks(a *app.App) {
	bindSecrets(a, webhook.Webhooks, webhook.Secrets, webhook.SetSecret)
	onSave(a, webhook.Webhooks, beforeWrite(a.Webhooks.Prepare))
	a.OnRecordUpdateExecute(webhook.Webhooks).BindFunc(afterWrite(webhook.RetryIfMended))
	a.OnRecordDeleteExecute(access.Users).BindFunc(afterWrite(webhook.ForgetUser))

	onAnyCommit(a, a.Webhooks.Reload, webhook.Webhooks)
	onAnyCommit(a, a.Live.ResyncAdmins, webhook.Webhooks)
	onAnyCommit(a, a.Webhooks.Wake, webhook.Deliveries)
	a.OnRecordAfterDeleteSuccess(webhook.Webhooks).BindFunc(afterCommit(func(*core.Record) { a.Go(a.Webhooks.Prune) }))
}
