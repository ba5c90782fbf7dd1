// Package export tests exports through the built binary.
package export

import (
	"encoding/csv"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/chatkeep/chatkeep/tests/harness"
)

type fields = harness.Fields

var formats = []string{"json", "markdown", "md", "csv", "html"}

func address(session, format string) string {
	return "/api/chat/sessions/" + session + "/export?format=" + format
}

// add puts a message after a chat's head, as an import would.
func add(server *harness.Server, session, role, content string) string {
	return server.Superuser().Create("messages", fields{"session": session, "role": role, "content": content}).OK().Str("id")
}

func same(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func readCSV(t *testing.T, body string) [][]string {
	t.Helper()
	text, marked := strings.CutPrefix(body, "\ufeff")
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || !marked || !strings.HasSuffix(text, "\r\n") {
		t.Fatalf("not a CSV for Excel (%v): %.200q", err, body)
	}
	return rows
}

func TestJSONHasEveryBranchAndTheOthersTheCurrentOne(t *testing.T) {
	t.Parallel()
	model := harness.NewModel(t)
	model.On("second", harness.Reply{Text: "**bold** answer", Reasoning: "let me think"})
	ann := harness.Start(t, model.Env()).Member()
	first := ann.Ask("", "first")
	dropped := ann.Ask(first.Session, "a typo")
	edit := ann.Create("messages", fields{"replaces": dropped.Message, "content": "second"}).OK()
	ann.Wait(edit.Str("task"))
	ann.Create("feedback", fields{"message": edit.Str("task"), "rating": -1, "comment": "too short"}).OK()

	got := ann.Get("/api/chat/sessions/" + first.Session + "/export").OK()
	same(t, "header", got.Strs("[format,version,session.head,session.title]"), "chatkeep", "1", edit.Str("task"), "first")
	same(t, "ids", got.Strs("messages.#.id"), first.Message, first.Task, dropped.Message, dropped.Task, edit.Str("id"), edit.Str("task"))
	same(t, "parents", got.Strs("messages.#.parent"), "", first.Message, first.Task, dropped.Message, first.Task, edit.Str("id"))
	same(t, "the reply", got.Strs("messages.5.[reasoning,status,model,feedback.0.rating,feedback.0.mine]"),
		"let me think", "completed", harness.ModelName, "-1", "true")

	for format, want := range map[string]string{"md": "**bold** answer", "csv": "**bold** answer", "html": "<strong>bold</strong>"} {
		body := ann.Get(address(first.Session, format)).OK().Body
		if !strings.Contains(body, want) || !strings.Contains(body, "too short") || strings.Contains(body, "a typo") {
			t.Errorf("%s does not hold the current branch with its rating:\n%s", format, body)
		}
	}
	if refusal := ann.Get(address(first.Session, "pdf")).Want(http.StatusBadRequest); !strings.Contains(refusal.Body, "markdown") {
		t.Errorf("the refusal does not name the formats: %s", refusal.Body)
	}
}

func TestAReplyUnderWayIsExportedWithItsTextSoFar(t *testing.T) {
	t.Parallel()
	model, gate := harness.NewModel(t), harness.NewGate(2)
	model.On("count", harness.Reply{Text: "one two three", Gate: gate})
	ann := harness.Start(t, model.Env()).Member()
	sent := ann.Send("", "count")
	ann.Stream(sent.Task).UntilText("one two")
	queued := ann.Send(sent.Session, "next")

	got := ann.Get(address(sent.Session, "json")).OK()
	same(t, "texts", got.Strs("messages.#.content"), "count", "one two", "next", "")
	same(t, "statuses", got.Strs("messages.#.status"), "running", "queued")

	// The stopped reply is now stored after its own child.
	ann.Cancel(sent.Task).OK()
	ann.Wait(queued.Task)
	got = ann.Get(address(sent.Session, "json")).OK()
	same(t, "texts", got.Strs("messages.#.content"), "count", "one two", "next", "You said: next")
}

func TestParentsComeFirstWhateverTheirDates(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	session := server.Owner().Create("sessions", fields{}).OK().Str("id")
	for _, year := range []string{"2024", "2021", "2023", "2020"} {
		server.Superuser().Create("messages", fields{"session": session, "role": "user", "content": year, "sentAt": year + "-01-01 00:00:00Z"}).OK()
	}
	same(t, "order", server.Owner().Get(address(session, "json")).OK().Strs("messages.#.content"), "2024", "2021", "2023", "2020")
}

func TestAMemberGetsNoToolEventsAndNobodyElsesRatings(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.NewModel(t).Env())
	ann, admin := server.Member(), server.Owner()
	sent := ann.Ask("", "hello")
	add(server, sent.Session, "tool", "BACKSTAGE call")
	after := add(server, sent.Session, "assistant", "done")
	add(server, sent.Session, "system", "BACKSTAGE note")
	admin.Create("feedback", fields{"message": sent.Task, "rating": -1, "comment": "BACKSTAGE verdict"}).OK()

	for _, format := range formats {
		if body := ann.Get(address(sent.Session, format) + "&tools=true").OK().Body; strings.Contains(body, "BACKSTAGE") {
			t.Errorf("a member's %s holds too much:\n%s", format, body)
		}
		if n := strings.Count(admin.Get(address(sent.Session, format)+"&tools=true").OK().Body, "BACKSTAGE"); n != 3 {
			t.Errorf("an admin's %s holds %d of 3", format, n)
		}
	}
	for name, content := range unzip(t, ann.Get("/api/chat/export").OK().Body) {
		if strings.Contains(content, "BACKSTAGE") {
			t.Errorf("%s in a member's zip holds too much", name)
		}
	}
	got := ann.Get(address(sent.Session, "json"))
	same(t, "the mended tree", got.Strs("[messages.2.parent,session.head]"), sent.Task, after)
	if workspace := admin.Get(address(sent.Session, "json")).Str("session.workspace"); workspace != "" {
		t.Errorf("an admin got a member's workspace: %s", workspace)
	}

	bob := server.Member()
	foreign, missing := bob.Get(address(sent.Session, "json")), bob.Get(address(harness.NewID(), "json"))
	same(t, "someone else's chat", []string{foreign.Want(http.StatusNotFound).Body}, missing.Body)
	bob.Post(address(sent.Session, "json"), nil).Want(http.StatusNotFound)
	server.Guest().Get(address(sent.Session, "json")).Want(http.StatusUnauthorized)
	server.Guest().Get("/api/chat/export").Want(http.StatusUnauthorized)
}

func TestATicketOpensOneDownloadAndNothingElse(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.NewModel(t).Env())
	ann, guest := server.Member(), server.Guest()
	one, other := ann.Ask("", "one").Session, ann.Ask("", "other").Session

	url := ann.Post(address(one, "md"), nil).OK().Str("url")
	if body := guest.Get(url).OK().Body; !strings.HasPrefix(body, "# one") {
		t.Errorf("the ticket gave %q", body)
	}
	_, ticket, _ := strings.Cut(url, "ticket=")
	for _, refused := range []string{strings.Replace(url, one, other, 1), "/api/chat/export?ticket=" + ticket, "/api/chat/boot?ticket=" + ticket, url[:len(url)-9]} {
		guest.Get(refused).Want(http.StatusUnauthorized)
	}
	guest.Post(url, nil).Want(http.StatusUnauthorized)

	server.Owner().Update("users", ann.ID, fields{"password": "another password", "passwordConfirm": "another password"}).OK()
	guest.Get(url).Want(http.StatusUnauthorized)
}

func TestFileNamesAreSafe(t *testing.T) {
	t.Parallel()
	owner := harness.Start(t).Owner()
	for title, want := range map[string]string{
		"../../etc/passwd":          "etc-passwd",
		"a\"; x=1\r\nSet-Cookie: b": "a-x-1-Set-Cookie-b",
		"昨晚的 café\u202egpj.exe":     "昨晚的-café-gpj-exe",
		strings.Repeat("語", 900):    strings.Repeat("語", 48),
		"":                          "Untitled-chat",
	} {
		session := owner.Create("sessions", fields{"title": title}).OK()
		header := owner.Get(address(session.Str("id"), "csv")).OK().Header.Get("Content-Disposition")
		if !regexp.MustCompile(`^attachment; filename="[\w-]+\.csv"`).MatchString(header) {
			t.Errorf("%q has no name for clients that know only ASCII", header)
		}
		kind, params, err := mime.ParseMediaType(header)
		if want = session.Str("created")[:10] + "-" + want + ".csv"; err != nil || kind != "attachment" || params["filename"] != want {
			t.Errorf("%q is saved as %s %q (%v), want %q", title, kind, params, err, want)
		}
	}
}

func TestAChatThatCameLaterIsDatedByItsFirstMessage(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	session := server.Superuser().Create("sessions", fields{"title": "Old", "owner": server.Owner().ID}).OK().Str("id")
	server.Superuser().Create("messages", fields{"session": session, "role": "user", "content": "Hi", "sentAt": "2020-02-03 04:05:00Z"}).OK()

	got := server.Owner().Get(address(session, "md")).OK()
	if name := got.Header.Get("Content-Disposition"); !strings.Contains(name, "2020-02-03-Old.md") {
		t.Errorf("it is saved as %s", name)
	}
	if !strings.HasPrefix(got.Body, "# Old\n\n2020-02-03 04:05 UTC") {
		t.Errorf("it begins %.40q", got.Body)
	}
}

func TestNoCellRunsAsAFormulaOrOverflows(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	session := server.Owner().Create("sessions", fields{}).OK().Str("id")
	formulas := []string{"=1+1", "+1", "-1", "@SUM(A1)", "\tx", "  =1", "\n=1", "\u200b=1", "＝1"}
	plain, long := "a \"quoted\", b\n=second line, 昨晚 😀", strings.Repeat("=😀", 30_000)
	for _, text := range append(formulas, plain, long) {
		add(server, session, "user", text)
	}

	rows := readCSV(t, server.Owner().Get(address(session, "csv")).OK().Body)
	column := slices.Index(rows[0], "content")
	guardLines := strings.NewReplacer("\n=", "\n'=").Replace
	for i, formula := range formulas {
		same(t, "a formula", []string{rows[1+i][column]}, "'"+guardLines(formula))
	}
	same(t, "plain text", []string{rows[1+len(formulas)][column]}, guardLines(plain))
	var joined strings.Builder
	for _, row := range rows[2+len(formulas):] {
		if cell := row[column]; cell[0] == '=' || len(utf16.Encode([]rune(cell))) > 32_767 {
			t.Errorf("a cell of %d bytes starts with %.5q", len(cell), cell)
		}
		joined.WriteString(strings.TrimPrefix(row[column], "'"))
	}
	if joined.String() != long {
		t.Error("the parts of a long message do not add up to it")
	}
}
