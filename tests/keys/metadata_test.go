package keys

import (
	"net/url"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestListsFilterByMetadata(t *testing.T) {
	w := start(t)
	ann := w.Member()
	add := func(title string, metadata any) string {
		chat := ann.Create("sessions", h.Fields{"title": title, "metadata": metadata}).OK().Str("id")
		ann.Create("feedback", h.Fields{"message": ann.Ask(chat, "Hello").Task, "rating": 1}).OK()
		return chat
	}
	add("none", nil)
	add("first", h.Fields{"order": 17, "plan": "gold", "paid": true, `a.b"c`: "é ' %s {:x}"})
	second := add("second", h.Fields{"order": "17", "plan": "", "nested": h.Fields{"plan": "gold"}})

	for query, want := range map[string]string{
		"metadata.order=17":                    "second first",
		"metadata.order=17&metadata.plan=gold": "first",
		"metadata.order=1":                     "",
		"metadata.plan=":                       "second",
		"metadata.plan=Gold":                   "",
		"metadata.paid=true":                   "first",
		"metadata.paid=1":                      "",
		"metadata.nested.plan=gold":            "",
		"metadata.nested=":                     "",
		url.Values{`metadata.a.b"c`: {"é ' %s {:x}"}}.Encode(): "first",
	} {
		for _, res := range []h.Response{
			ann.Get("/api/chat/sessions?" + query),
			ann.Get("/api/chat/search?q=said&" + query),
			w.admin.Get("/api/chat/sessions?scope=all&rating=1&" + query),
		} {
			h.Equal(t, query, strings.Join(res.OK().Strs("items.#.title"), " "), want)
		}
	}
	h.Equal(t, "the overview", w.admin.Get("/api/chat/overview?metadata.plan=gold").OK().Num("ratings.0.up"), 1)
	h.Equal(t, "someone else's", w.admin.Get("/api/chat/sessions?metadata.order=17").Num("totalItems"), 0)
	for _, query := range []string{"metadata=x", "metadata.a=1&metadata.a=2", "metadata.a=%ff"} {
		ann.Get("/api/chat/sessions?" + query).Want(400)
	}

	for _, bad := range []any{[]int{1}, "text", 7, h.Fields{"long": strings.Repeat("x", 16<<10)}} {
		wantInvalid(t, ann.Create("sessions", h.Fields{"metadata": bad}), "metadata")
		wantInvalid(t, ann.Update("sessions", second, h.Fields{"metadata": bad}), "metadata")
	}
	h.Equal(t, "after a rename", ann.Update("sessions", second, h.Fields{"title": "x"}).OK().Str("metadata.order"), "17")
	h.Equal(t, "once cleared", ann.Update("sessions", second, h.Fields{"metadata": nil}).OK().Get("metadata").Raw, "null")
}

func TestAKeysChatsStayOutOfTheSidebar(t *testing.T) {
	w := start(t)
	ann := w.Member()
	own, made := ann.Ask("", "By login").Session, ann.Key(nil).Ask("", "By key").Session
	sidebar := func() []string { return ann.Get("/api/chat/boot").OK().Strs("sessions.#.id") }

	h.Equal(t, "the sidebar", sidebar(), []string{own})
	h.Equal(t, "its later pages", ann.Get("/api/chat/sessions?unlisted=false").Strs("items.#.id"), []string{own})
	h.Equal(t, "the history", ann.Get("/api/chat/sessions").Strs("items.#.id"), []string{made, own})
	h.Equal(t, "a search", ann.Get("/api/chat/search?q=key").Str("items.0.session"), made)
	ann.Update("sessions", made, h.Fields{"pinned": true}).OK()
	h.Equal(t, "once it is pinned", sidebar(), []string{made, own})
}
