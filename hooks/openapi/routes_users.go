package openapi

import "github.com/chatkeep/chatkeep/app/team"

func userRoutes() section {
	token := about(text, "What follows the `#` in the invite's address")
	return section{name: "Users", page: "users", operations: []operation{{
		route: "POST /api/chat/invites", id: "createInvite", summary: "Make an invite link, which is shown once",
		who: admins, answer: team.Invite{},
		body: object{"email?": text, "role?": oneOf("member", "admin", "owner"), "groups?": list{text}},
	}, {
		route: "GET /api/chat/invites", id: "listInvites", summary: "List the unused invites",
		who: admins, answer: items(team.Invite{}),
	}, {
		route: "DELETE /api/chat/invites/{id}", id: "revokeInvite", summary: "Revoke an invite", who: admins,
	}, {
		route: "POST /api/chat/invites/check", id: "checkInvite", summary: "Read what an invite offers",
		who: anyone, body: object{"token": token}, answer: team.Offer{},
	}, {
		route: "POST /api/chat/invites/accept", id: "acceptInvite", summary: "Make an account from an invite",
		who: anyone, answer: object{"id": text, "email": text},
		body: object{"token": token, "email?": text, "password?": text, "name?": text},
	}, {
		route: "POST /api/chat/account/sign-out", id: "signOutEverywhere", summary: "End all of your logins",
		who: users,
	}, {
		route: "GET /api/chat/users/{id}/belongings", id: "countBelongings", summary: "Count what goes with a user",
		who: admins, answer: team.Belongings{},
	}}}
}
