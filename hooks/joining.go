package hooks

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/auth"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/team"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// bindJoining keeps invites in step with accounts, and has single sign-on make accounts and fill groups.
func bindJoining(a *app.App) {
	onSave(a, access.Users, afterWrite(func(tx core.App, user *core.Record) error {
		return team.VoidInvites(tx, access.AsUser(user))
	}))

	a.OnRecordAuthWithOAuth2Request(access.Users).BindFunc(func(e *core.RecordAuthWithOAuth2RequestEvent) error {
		// With a record in the event, PocketBase ignores the createData that the browser has sent.
		user, isNew, err := a.Team.SignOn(team.Identity{Provider: e.ProviderName, User: e.OAuth2User, Login: e.Auth})
		if err != nil {
			return httpx.APIError(err)
		}
		e.Record, e.IsNewRecord = nil, isNew
		if user != nil {
			e.Record = user.Record
		}
		return e.Next()
	})
	if len(a.Config.SSOScopes) > 0 {
		askForScopes(a.Config.SSOScopes)
	}
}

// askForScopes adds to the three scopes of PocketBase's OpenID Connect providers, which have no setting for it.
func askForScopes(scopes []string) {
	for _, name := range []string{auth.NameOIDC, auth.NameOIDC + "2", auth.NameOIDC + "3"} {
		auth.Providers[name] = func() auth.Provider {
			provider := auth.NewOIDCProvider()
			provider.SetScopes(append(provider.Scopes(), scopes...))
			return provider
		}
	}
}
