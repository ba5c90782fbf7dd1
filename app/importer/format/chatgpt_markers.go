package format

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	// A marker is its kind and its payloads between private-use characters, or the older 【11†source】.
	chatGPTMarker = regexp.MustCompile(
		`( ?)(\x{e200}([a-z_]*)\x{e202}?([^\x{e200}\x{e201}\n]*)(?:\x{e201}|$)|【[^【】†\n]*†[^【】\n]*】)`,
	)
	// Models sometimes write out what the web app makes of a marker. That names no source.
	spelledMarker = regexp.MustCompile(` ?(?:&#8203;|\x{200b})?:contentReference\[oaicite:\d+\]\{index=\d+\}`)
	writingBlock  = regexp.MustCompile(
		`(?ms)^:::writing\{(?:[^\n]*?\b(?:subject|title)="([^"\n]*)")?[^\n]*\}\n(.*?)\n:::$`,
	)
	strayMarks = strings.NewReplacer(
		"\ue200",
		"",
		"\ue201",
		"",
		"\ue202",
		"",
		"\ue203",
		"",
		"\ue204",
		"",
		"\ue205",
		"",
		"\ue206",
		"",
	)
)

// resolveChatGPTMarkers finds each marker's sources by its text, or in older
// exports by its turn. The offsets beside them count in no fixed unit.
func resolveChatGPTMarkers(text string, metadata object) string {
	if strings.Contains(text, ":::writing{") {
		text = rewrite(
			text,
			writingBlock,
			func(groups []string) string { return paragraphs(heading(groups[1]), groups[2]) },
		)
	}
	if strings.Contains(text, "[oaicite:") {
		text = spelledMarker.ReplaceAllString(text, "")
	}
	if !strings.Contains(text, "\xee\x88") && !strings.Contains(text, "†") {
		return text
	}
	type reference struct{ sources, name, url, alt string }
	references := map[string]reference{}
	for _, r := range metadata["content_references"].Array() {
		references[strings.TrimSpace(r.Get("matched_text").Str)] = reference{
			chatGPTSources(
				r,
			),
			r.Get("name").Str,
			cmp.Or(r.Get("item.url").Str, r.Get("url").Str),
			strings.TrimSpace(r.Get("alt").Str),
		}
	}
	older := metadata["citations"].Array()
	if len(older) != strings.Count(text, "†") {
		older = nil
	}

	return strayMarks.Replace(rewrite(text, chatGPTMarker, func(groups []string) string {
		space, marker, kind, payload := groups[1], groups[2], groups[3], groups[4]
		r := references[marker]
		if strings.HasPrefix(marker, "【") && len(older) > 0 {
			r.sources, older = cmp.Or(r.sources, chatGPTSources(older[0].Get("metadata"))), older[1:]
		}
		// Entities, links and formulas stand for words of the sentence.
		switch label, address, _ := strings.Cut(payload, "\ue202"); {
		case strings.HasSuffix(kind, "entity") || kind == "product":
			return space + cmp.Or(gjson.Get(payload, "1").Str, r.name)
		case kind == "url" || kind == "video" || kind == "link_title":
			return space + link(label, cmp.Or(r.url, address))
		case kind == "genui" && strings.Contains(payload, `"math_block`):
			return space + "$$" + gjson.Get(payload, "math_block*.content").Str + "$$"
		case r.sources == "" && r.alt != "":
			return space + r.alt
		default:
			return r.sources
		}
	}))
}

func chatGPTSources(reference gjson.Result) string {
	fields := reference.Map()
	links := []string{link(first(fields, "title", "name").Str, fields["url"].Str)}
	for _, list := range []string{"items", "sources", "fallback_items"} {
		for _, page := range fields[list].Array() {
			links = append(links, link(first(page.Map(), "title", "attribution").Str, page.Get("url").Str))
		}
	}
	return citation(links...)
}
