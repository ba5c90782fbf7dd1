package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/records"
)

// bindAgents keeps providers' keys secret, the environment's fields as they are, one agent the default,
// and each own agent within its base.
func bindAgents(a *app.App) {
	onSave(a, agent.Providers, beforeWrite(func(_ core.App, provider *core.Record) error {
		return agent.PrepareProvider(agent.AsProvider(provider))
	}))
	bindSecrets(a, agent.Providers, agent.ProviderSecrets, setProviderSecrets)
	onSaveRequest(a, agent.Providers, checkRequest(func(e *core.RecordRequestEvent) error {
		agent.AsProvider(e.Record).ForgetWithdrawn()
		return nil
	}))

	onSaveRequest(a, agent.Agents, checkRequest(func(e *core.RecordRequestEvent) error {
		return agent.CheckEnvironmentEdit(e.Record)
	}))
	onSaveRequest(a, agent.Agents, checkRequest(func(e *core.RecordRequestEvent) error {
		return agent.CheckOwnRequest(e.App, access.ActorOf(e.Auth), agent.AsAgent(e.Record))
	}))
	a.OnRecordDeleteRequest(agent.Providers, agent.Agents).BindFunc(checkRequest(checkEnvironmentDelete))

	onSave(a, agent.Agents, beforeWrite(func(tx core.App, record *core.Record) error {
		return agent.Prepare(tx, agent.AsAgent(record))
	}))
	keepOneDefault := afterWrite(func(tx core.App, changed *core.Record) error {
		return agent.KeepOneDefault(tx, changed.Id)
	})
	a.OnRecordCreateExecute(agent.Agents).BindFunc(keepOneDefault)
	a.OnRecordUpdateExecute(agent.Agents).BindFunc(keepOneDefault)
	a.OnRecordDeleteExecute(agent.Agents).BindFunc(keepOneDefault)
}

// setProviderSecrets refuses a new URL for being the environment's, rather than for lack of a key.
func setProviderSecrets(provider *core.Record, body records.Fields) error {
	secretsErr := agent.SetProviderSecrets(agent.AsProvider(provider), body)
	if err := agent.CheckEnvironmentEdit(provider); err != nil {
		return err
	}
	return secretsErr
}

// checkEnvironmentDelete lets a superuser delete what the environment defines. It returns at the next start.
func checkEnvironmentDelete(e *core.RecordRequestEvent) error {
	if e.HasSuperuserAuth() {
		return nil
	}
	return agent.CheckEnvironmentDelete(e.Record)
}
