package export

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestAttachmentsThatAreOnlyNamedAppear(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	owner := server.Owner()
	session := owner.Create("sessions", fields{"title": "Lease"}).OK().Str("id")
	server.Superuser().Create("messages", fields{
		"session": session, "role": "user", "content": "See this",
		"data": fields{"attachments": []fields{{"name": "合同.pdf", "url": "https://e.org/PRIVATE"}, {"name": "<b>.txt"}}},
	}).OK()

	link := owner.Post("/api/chat/sessions/"+session+"/shares", nil).OK().Str("url")
	for _, at := range []string{
		address(session, "md"), address(session, "html"), address(session, "csv"), strings.TrimPrefix(link, server.URL),
	} {
		body := owner.Get(at).OK().Body
		if !strings.Contains(body, "合同.pdf") || !strings.Contains(body, ".txt") || strings.Contains(body, "PRIVATE") {
			t.Errorf("%s gives:\n%s", at, body)
		}
	}
	harness.InertText(t, owner.Get(address(session, "html")).Body)
}

func TestMarkdownShowsWhatTheAppShows(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	session := server.Owner().Create("sessions", fields{}).OK().Str("id")
	add(server, session, "user", "# of 2*3*4\nplease")
	add(server, session, "assistant", "**Use** a List<String>.")

	body := server.Owner().Get(address(session, "md")).OK().Body
	for _, want := range []string{"\n\\# of 2\\*3\\*4  \nplease\n", "\n**Use** a List\\<String>.\n"} {
		if !strings.Contains(body, want) || strings.Contains(body, "```") {
			t.Errorf("it lacks %q, or has a code block:\n%s", want, body)
		}
	}
}

func TestTheZipKeepsFileNamesAndImportsWithThem(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.NewModel(t).Env())
	ann, bob := server.Member(), server.Member()
	form := harness.Form{Fields: map[string]string{"content": "files"}}
	for i, name := range []string{"照片 (1).png", "a.txt", "A.txt", "chat.json", "x.zip", "50% #1?.txt"} {
		form.Files = append(form.Files, harness.File{Field: "files", Name: name, Data: []byte{'a' + byte(i)}})
	}
	ann.Wait(ann.Create("messages", form).OK().Str("task"))

	archive := ann.Get("/api/chat/export").OK().Body
	var names []string
	var markdown string
	for name, content := range unzip(t, archive) {
		if strings.Contains(name, "/files/") {
			names = append(names, path.Base(name)+"="+content)
		} else if path.Base(name) == "chat.md" {
			markdown = content
		}
	}
	slices.Sort(names)
	same(t, "names", names, "50% #1_.txt=f", "A (2).txt=c", "a.txt=b", "chat.json=d", "x.zip=e", "照片 (1).png=a")
	if !strings.Contains(markdown, "/50%25 %231_.txt>)") {
		t.Errorf("the link to a file is not escaped:\n%s", markdown)
	}

	upload := harness.Form{Files: []harness.File{{Field: "file", Name: "all.zip", Data: []byte(archive)}}}
	bob.Post("/api/chat/import", upload).OK()
	before, after := chatsIn(t, archive)["files"], chatsIn(t, bob.Get("/api/chat/export").OK().Body)["files"]
	if before != after {
		t.Errorf("the import changed\n%s\ninto\n%s", before, after)
	}
}

func TestASuperusersTicketWorksForItsOwnAddress(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.NewModel(t).Env())
	ann := server.Member()
	session, other := ann.Ask("", "hello").Session, ann.Ask("", "other").Session

	ticketed := server.Superuser().Post(address(session, "md"), nil).OK().Str("url")
	if body := server.Guest().Get(ticketed).OK().Body; !strings.Contains(body, "hello") {
		t.Errorf("the download is %q", body)
	}
	parsed, err := url.Parse(ticketed)
	if err != nil {
		t.Fatal(err)
	}
	server.Guest().Get(address(other, "md") + "&ticket=" + parsed.Query().Get("ticket")).Want(http.StatusUnauthorized)
}
