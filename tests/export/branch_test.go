package export

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestAnExportShowsTheNamedBranchAndNoWordOfAnother(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.NewModel(t).Env())
	ann := server.Member()
	summarize := func(session, summary string) {
		insights := fields{"topics": []string{summary}}
		server.Superuser().Update("sessions", session, fields{
			"summary": summary, "insights": insights, "summaryAt": time.Now().Add(time.Minute),
		}).OK()
	}
	lisbon := ann.Ask("", "a trip to Lisbon")
	oslo := ann.Create("messages", fields{"replaces": lisbon.Message, "content": "a trip to Oslo"}).OK().Str("task")
	ann.Wait(oslo)
	check := func(head, want string, unwanted ...string) {
		t.Helper()
		for _, format := range []string{"md", "html", "csv"} {
			got := ann.Get(address(lisbon.Session, format) + "&head=" + head).OK()
			all := got.Body + got.Header.Get("Content-Disposition")
			for _, word := range unwanted {
				if strings.Contains(all, word) {
					t.Errorf("%s of the branch %q has %q", format, head, word)
				}
			}
			if format != "csv" && !strings.Contains(got.Body, want) {
				t.Errorf("%s of the branch %q lacks %q", format, head, want)
			}
		}
	}

	summarize(lisbon.Session, "Plans for Lisbon")
	check("", "You said: a trip to Oslo", "Lisbon")
	summarize(lisbon.Session, "Plans for Norway")
	check(oslo, "Plans for Norway", "Lisbon")
	check(lisbon.Task, "You said: a trip to Lisbon", "Oslo", "Norway")
	check(lisbon.Message, "a trip to Lisbon", "You said")
	ann.Update("sessions", lisbon.Session, fields{"title": "Holiday"}).OK()
	check("", "Holiday")

	whole := ann.Get(address(lisbon.Session, "json") + "&head=" + lisbon.Task).OK()
	same(t, "JSON", whole.Strs("[session.head,session.summary,messages.#]"), lisbon.Task, "Plans for Norway", "4")
	foreign := ann.Ask("", "another chat").Task
	refusal := ann.Post(address(lisbon.Session, "md")+"&head="+foreign, nil).Want(http.StatusBadRequest)
	if !refusal.At("data.head").Exists() {
		t.Errorf("the refusal is %s", refusal.Body)
	}
}
