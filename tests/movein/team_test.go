package movein_test

import (
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestATeamMovesIn(t *testing.T) {
	for _, version := range []string{"0.6", "0.12"} {
		t.Run(version, func(t *testing.T) {
			server, data, model := start(t, version)
			before := describe(t, data.Dir)

			plan := moveIn(t, server, data.Database, "--dry-run")
			h.Equal(t, "users after the dry run", all(server.Owner(), "users", "email"), h.OwnerEmail)
			h.Equal(t, "agents after the dry run", all(server.Owner(), "agents", "name"), "Guide")
			report := moveIn(t, server, data.Database)
			plan, _ = strings.CutSuffix(plan, " This was a dry run. Nothing has been changed.")
			h.Equal(t, "the plan", strings.ReplaceAll(plan, "To add", "Added"), report)
			h.Equal(t, "the source", describe(t, data.Dir), before)
			mentions(t, report,
				"People 5 0 0 Groups 4 0 0 Providers 1 0 0 Agents 5 0 1 Prompts 3 0 0 Documents 2 0 0 Chats 2 0 2",
				"memories (2)", "tools (1)", "links to shared chats (1)",
				"chats of people who have no account here (1)", `"Broken": its JSON is broken`,
				`the model "Retired": it is turned off`, `"Lawyer": "mirostat", "tools"`,
				`need a new password: "dee@example.com"`, `the knowledge "Pay" of the model "Poet"`)

			checkPeople(t, server)
			root, ann, bo := signIn(server, "root"), signIn(server, "ann"), signIn(server, "bo")
			checkAccess(t, root, ann, bo)
			checkChats(t, ann, bo, model)
		})
	}
}

func checkPeople(t *testing.T, server *h.Server) {
	for name, want := range map[string]string{
		"root": "admin false", "ann": "member false", "pat": "member true", "dee": "member true",
	} {
		user := one(t, server.Owner(), "users", "name", strings.ToUpper(name[:1])+name[1:])
		h.Equal(t, name+"'s role and suspension", user.Str("role")+" "+user.Str("suspended"), want)
	}
	h.Equal(t, "a wrong password", canSignIn(server, "ann", "old password"), false)
}

func checkAccess(t *testing.T, root, ann, bo *h.Client) {
	h.Equal(t, "Root's agents", all(root, "agents", "name"), "Lawyer, Plain, Poet, Secret")
	h.Equal(t, "Ann's agents", all(ann, "agents", "name"), "Diary, Lawyer, Plain")
	h.Equal(t, "Bo's agents", all(bo, "agents", "name"), "Plain, Poet")
	h.Equal(t, "the default agent", one(t, bo, "agents", "name", "Plain").Str("default"), "true")
	h.Equal(t, "Ann's prompts", all(ann, "prompts", "command"), "haiku, mine, review")
	h.Equal(t, "Bo's prompts", all(bo, "prompts", "command"), "haiku")
	h.Equal(t, "a prompt", one(t, ann, "prompts", "command", "review").Str("content"), "Review {{text}} as of {{date}}")
	h.Equal(t, "Root's documents", all(root, "documents", "name"), "handbook.txt, pay.txt")
	h.Equal(t, "Ann's documents", all(ann, "documents", "name"), "handbook.txt")
	h.Equal(t, "Bo's documents", all(bo, "documents", "name"), "")
}

func checkChats(t *testing.T, ann, bo *h.Client, model *h.Model) {
	h.Equal(t, "Ann's chats", all(ann, "sessions", "title"), "Lease")
	h.Equal(t, "Bo's chats", all(bo, "sessions", "title"), "Cats")
	lease, cats := one(t, ann, "sessions", "title", "Lease"), one(t, bo, "sessions", "title", "Cats")
	h.Equal(t, "the folder", lease.Str("folder"), one(t, ann, "folders", "name", "Home / Flat").Str("id"))
	h.Equal(t, "pinned", cats.Str("pinned"), "true")

	question := one(t, ann, "messages", "content", "Is this fair?")
	h.Equal(t, "Ann's files", question.Strs("data.fileNames"), []string{"lease.md", "door.png"})
	h.Equal(t, "the lease", ann.Attachment(question), h.WebUIUploads["f-lease_lease.md"])
	h.Equal(t, "Ann's file in Bo's chat", one(t, bo, "messages", "content", "A poem").Num("files.#"), 0)

	ann.Ask(lease.Str("id"), "And the deposit?")
	call := model.AwaitCall("And the deposit?", 1)
	mentions(t, call.System, "You advise Ann.", "Be brief.")
	h.Equal(t, "the reply before", call.Turns[1].Text, "It is fair.")
	h.Equal(t, "the temperature", call.Str("temperature"), "0.25")
	h.Equal(t, "the key", call.Header.Get("Authorization"), "Bearer key-of-open-webui")
}

func TestWhatIsHereIsNeverTakenOver(t *testing.T) {
	server, data, _ := start(t, "0.12")
	owner := server.Owner()
	for _, email := range []string{"Root@example.com", "pat@example.com"} {
		owner.Create("users", h.Fields{"email": email, "password": h.Password, "passwordConfirm": h.Password}).OK()
	}
	legal := owner.Create("groups", h.Fields{"name": "legal"}).OK().Str("id")
	data.Exec(`
		INSERT INTO group_member VALUES ('g-legal', 'u-pat');
		INSERT INTO user (id, email, role, created_at) VALUES
			('u-twin', 'ANN@example.com', 'admin', 6), ('u-solo', 'admin@localhost', 'admin', 7);
		INSERT INTO chat (id, user_id, title, chat) SELECT 'c-' || value, value, value, chat
			FROM chat, json_each('["u-root", "u-twin", "u-solo"]') WHERE chat.id = 'c-cats'`)

	mentions(t, moveIn(t, server, data.Dir), "People 3 2 2", `arrives as "Legal (Open WebUI)"`,
		`"ANN@example.com": someone else`, `"admin@localhost": this is no email address`)
	root := server.SignIn("users", "root@example.com")
	h.Equal(t, "the password from there", canSignIn(server, "root", h.WebUIPassword), false)
	h.Equal(t, "the role", root.View("users", root.ID).Str("role"), "member")
	h.Equal(t, "his chats", all(root, "sessions", "title"), "u-root")
	h.Equal(t, "Ann's chats", all(signIn(server, "ann"), "sessions", "title"), "Lease")
	h.Equal(t, "the members of the group here", owner.View("groups", legal).Num("members.#"), 0)
	pat := server.SignIn("users", "pat@example.com")
	h.Equal(t, "the agents of Pat, who was pending", all(pat, "agents", "name"), "Plain")

	mentions(t, moveIn(t, server, data.Dir, "--account", "admin@localhost="+h.OwnerEmail), "People 0 6 1")
	h.Equal(t, "the chat's owner", one(t, owner, "sessions", "title", "u-solo").Str("owner"), owner.ID)
}

func TestAPresetIsOnlyForThoseWhoCouldUseItsBase(t *testing.T) {
	server, data, _ := start(t, "0.12")
	data.Exec(`
		INSERT INTO model VALUES
			('open', 'u-root', 'lawyer', 'Open', '{}', '{}', 1),
			('costly', 'u-root', 'unlisted', 'Costly', '{}', '{}', 1);
		INSERT INTO access_grant VALUES
			('model', 'open', 'user', '*', 'read'), ('model', 'costly', 'user', '*', 'read'),
			('model', 'secret', 'group', 'g-deleted', 'read')`)
	mentions(t, moveIn(t, server, data.Dir), `"Open" is only for those who could also use its base model`)
	h.Equal(t, "Ann's agents", all(signIn(server, "ann"), "agents", "name"), "Diary, Lawyer, Open, Plain")
	h.Equal(t, "Bo's agents", all(signIn(server, "bo"), "agents", "name"), "Plain, Poet")
}

func TestKnowledgeStaysWithAnAuthorWhoCannotUseItsAgent(t *testing.T) {
	server, data, _ := start(t, "0.12")
	data.Exec(`
		UPDATE knowledge SET user_id = 'u-bo' WHERE id = 'k-handbook';
		UPDATE model SET meta = '{"knowledge": [{"id": "k-handbook"}]}' WHERE id = 'diary'`)
	moveIn(t, server, data.Dir)
	h.Equal(t, "Ann's documents", all(signIn(server, "ann"), "documents", "name"), "handbook.txt, handbook.txt")
	h.Equal(t, "Bo's documents", all(signIn(server, "bo"), "documents", "name"), "handbook.txt")
}

func TestConnectionsWithOneKeyKeepTheirHeadersAndAPIs(t *testing.T) {
	server, data, model := start(t, "0.12")
	data.Exec(`
		REPLACE INTO config VALUES
			('openai.api_base_urls', replace('["URL", "URL", "URL"]', 'URL', '` + model.URL + `')),
			('openai.api_keys', '["key", "key", "key"]'),
			('openai.api_configs', '{
				"1": {"prefix_id": "eu", "headers": {"X-Region": "eu"}},
				"2": {"prefix_id": "new", "api_type": "responses"}}');
		INSERT INTO model VALUES
			('eu.large', 'u-root', NULL, 'European', '{}', '{}', 1),
			('new.large', 'u-root', NULL, 'Newer', '{}', '{}', 1)`)
	mentions(t, moveIn(t, server, data.Dir), "Providers 3 0 0")
	owner := server.Owner()
	newer := one(t, owner, "agents", "name", "Newer")
	h.Equal(t, "the API", owner.View("providers", newer.Str("provider")).Str("api"), "responses")
	european := owner.Create("sessions", h.Fields{"agent": one(t, owner, "agents", "name", "European").Str("id")}).OK()
	owner.Ask(european.Str("id"), "Where?")
	h.Equal(t, "the header", model.AwaitCall("Where?", 1).Header.Get("X-Region"), "eu")
}

func TestAModelThatIsHereKeepsItsProviderAndPrices(t *testing.T) {
	t.Parallel()
	here, there := h.NewModel(t), h.NewModel(t)
	server := h.Start(t, here.Env())
	owner := server.Owner()
	twin := one(t, owner, "agents", "model", h.ModelName)
	owner.Update("agents", twin.Str("id"), h.Fields{"outputPrice": 8}).OK()

	mentions(t, moveIn(t, server, h.NewWebUIData(t, "0.12", there).Dir), "Providers 0 0 0")
	lawyer := one(t, owner, "agents", "name", "Lawyer")
	h.Equal(t, "the provider", lawyer.Str("provider"), twin.Str("provider"))
	h.Equal(t, "the price", lawyer.Num("outputPrice"), 8)
	h.Equal(t, "the default agent", owner.View("agents", twin.Str("id")).Str("default"), "true")
}

func TestAnAddressChosenWithAnInviteGetsNoChatsUnlessConfirmed(t *testing.T) {
	server, data, _ := start(t, "0.12")
	link := server.Owner().Post("/api/chat/invites", h.Fields{}).OK().Str("url")
	token := link[strings.LastIndexAny(link, "#/=")+1:]
	login := h.Fields{"token": token, "email": "ann@example.com", "password": h.Password}
	server.Guest().Post("/api/chat/invites/accept", login).OK()
	claimant := server.SignIn("users", "ann@example.com")

	mentions(t, moveIn(t, server, data.Dir), `"ann@example.com": someone took this address here with an invite`)
	h.Equal(t, "the chats", all(claimant, "sessions", "title"), "")
	h.Equal(t, "the agents", all(claimant, "agents", "name"), "Plain")
	moveIn(t, server, data.Dir, "--account", "ann@example.com=ann@example.com")
	h.Equal(t, "the chats", all(claimant, "sessions", "title"), "Lease")
	h.Equal(t, "the agents", all(claimant, "agents", "name"), "Diary, Lawyer, Plain")
}
