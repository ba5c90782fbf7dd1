package format

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/lazy"
)

var (
	// A marker is its kind and its payloads between private-use characters, or the older 【11†source】.
	chatGPTMarker = lazy.Regexp(
		`( ?)(\x{e200}([a-z_]*)\x{e202}?([^\x{e200}\x{e201}\n]*)(?:\x{e201}|$)|【[^【】†\n]*†[^【】\n]*】)`,
	)
	// Models sometimes write out what the web app makes of a marker. That names no source.
	spelledMarker = lazy.Regexp(` ?(?:&#8203;|\x{200b})?:contentReference\[oaicite:\d+\]\{index=\d+\}`)
	writingBlock  = lazy.Regexp(
		`(?ms)^:::writing\{(?:[^\n]*?\b(?:subject|title)="([^"\n]*)")?[^\n]*\}\n(.*?)\n:::$`,
	)
	strayMarks = strings.NewReplacer(
		"\ue200", "", "\ue201", "", "\ue202", "", "\ue203", "", "\ue204", "", "\ue205", "", "\ue206", "",
	)
)

// resolveChatGPTMarkers turns a reply's markers into words and citations, and gives it its sources.
func (m *Message) resolveChatGPTMarkers(metadata object) {
	if strings.Contains(m.Content, ":::writing{") {
		m.Content = rewrite(m.Content, writingBlock(), func(groups []string) string {
			return paragraphs(heading(groups[1]), groups[2])
		})
	}
	if strings.Contains(m.Content, "[oaicite:") {
		m.Content = rewrite(m.Content, spelledMarker(), func([]string) string { return m.cite() })
	}
	references, older := metadata["content_references"].Array(), metadata["citations"].Array()
	if strings.Contains(m.Content, "\xee\x88") || strings.Contains(m.Content, "†") {
		m.Content = m.withoutChatGPTMarkers(references, older)
	}
	// These are the sources that no marker names.
	for _, r := range references {
		if r.Get("type").Str == "sources_footnote" {
			for _, s := range chatGPTSources(r) {
				m.addSource(s)
			}
		}
	}
	for _, citation := range older {
		m.addSource(chatGPTSource(citation.Get("metadata")))
	}
}

// withoutChatGPTMarkers finds each marker's sources by its text, or in older
// exports by its turn. The offsets beside them count in no fixed unit.
func (m *Message) withoutChatGPTMarkers(listed, older []gjson.Result) string {
	type reference struct {
		sources        []chat.Source
		name, url, alt string
	}
	references := map[string]reference{}
	for _, r := range listed {
		references[strings.TrimSpace(r.Get("matched_text").Str)] = reference{
			sources: chatGPTSources(r),
			name:    r.Get("name").Str,
			url:     cmp.Or(r.Get("item.url").Str, r.Get("url").Str),
			alt:     strings.TrimSpace(r.Get("alt").Str),
		}
	}
	if len(older) != strings.Count(m.Content, "†") {
		older = nil
	}

	return strayMarks.Replace(rewrite(m.Content, chatGPTMarker(), func(groups []string) string {
		space, marker, kind, payload := groups[1], groups[2], groups[3], groups[4]
		r := references[marker]
		if strings.HasPrefix(marker, "【") && len(older) > 0 {
			if len(r.sources) == 0 {
				r.sources = chatGPTSources(older[0].Get("metadata"))
			}
			older = older[1:]
		}
		// Entities, links and formulas stand for words of the sentence.
		switch label, address, _ := strings.Cut(payload, "\ue202"); {
		case strings.HasSuffix(kind, "entity") || kind == "product":
			return space + cmp.Or(gjson.Get(payload, "1").Str, r.name)
		case kind == "url" || kind == "video" || kind == "link_title":
			return space + link(label, cmp.Or(r.url, address))
		case kind == "genui" && strings.Contains(payload, `"math_block`):
			return space + "$$" + gjson.Get(payload, "math_block*.content").Str + "$$"
		case len(r.sources) == 0 && r.alt != "":
			return space + r.alt
		case len(r.sources) == 0 && kind != "" && !strings.HasSuffix(kind, "cite"):
			m.leaveOut(widgets)
			return ""
		default:
			return m.cite(r.sources...)
		}
	}))
}

// chatGPTSources lists what one reference names. That is bounded, since any number of markers may repeat it.
func chatGPTSources(reference gjson.Result) (sources []chat.Source) {
	const mostInOneReference = 100
	pages := []gjson.Result{reference}
	for _, list := range []string{"items", "sources", "fallback_items"} {
		for _, page := range reference.Get(list).Array() {
			pages = append(append(pages, page), page.Get("supporting_websites").Array()...)
		}
	}
	for _, page := range pages {
		if s := chatGPTSource(page); s.Title != "" && len(sources) < mostInOneReference {
			sources = append(sources, s)
		}
	}
	return sources
}

func chatGPTSource(page gjson.Result) chat.Source {
	fields := page.Map()
	title := first(fields, "title", "name", "attribution").Str
	return source(title, fields["url"].Str, first(fields, "snippet", "text").Str)
}
