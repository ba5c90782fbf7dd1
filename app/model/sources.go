package model

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxSources = 200
	// maxSourceRunes bounds a source's address and its passage.
	maxSourceRunes = 2000
)

// sources collects what a reply drew on. Providers tell of one source in several fields, and again in every chunk.
type sources struct {
	// numbered is the list that "[1]" counts in, which stays as it is. The others follow it.
	numbered, others    []Source
	lastList, lastAdded string
	// changed says that the caller has yet to hear of something.
	changed bool
}

// number takes the list that the text's marks refer to. A later list replaces an earlier one.
func (s *sources) number(list gjson.Result) {
	if list.Raw == s.lastList || !list.IsArray() || !list.Get("0").Exists() {
		return
	}
	s.lastList, s.numbered, s.changed = list.Raw, nil, true
	items := list.Array()
	for _, item := range items[:min(len(items), maxSources)] {
		s.numbered = append(s.numbered, sourceOf(item))
	}
}

// add takes a source or a list of them.
func (s *sources) add(items gjson.Result) {
	if items.Raw == s.lastAdded {
		return
	}
	s.lastAdded = items.Raw
	for _, item := range items.Array() {
		s.addOne(sourceOf(item))
	}
}

func (s *sources) addOne(source Source) {
	if source != (Source{}) && len(s.others) < maxSources && !slices.ContainsFunc(s.others, source.isSame) {
		s.others, s.changed = append(s.others, source), true
	}
}

// sendSources tells the caller of any change to the sources.
func (c *call) sendSources() {
	if !c.sources.changed {
		return
	}
	c.sources.changed, c.result.Sources = false, c.sources.all()
	c.watchdog.Stop()
	c.out.emit(Delta{Sources: c.result.Sources})
	c.worked()
}

func (s Source) isSame(other Source) bool { return s == other || (s.URL != "" && s.URL == other.URL) }

func (s *sources) all() []Source {
	all := slices.Clone(s.numbered)
	for _, other := range s.others {
		if i := slices.IndexFunc(all, other.isSame); i >= 0 {
			all[i].Title, all[i].Text = cmp.Or(all[i].Title, other.Title), cmp.Or(all[i].Text, other.Text)
		} else if len(all) < maxSources {
			all = append(all, other)
		}
	}
	for i, source := range all {
		host := ""
		if address, err := url.Parse(source.URL); err == nil {
			host = address.Host
		}
		all[i].Title = cmp.Or(source.Title, host, "Source")
	}
	return all
}

// sourceOf reads a bare address, a search result, or a citation of any API.
func sourceOf(item gjson.Result) Source {
	if inner := item.Get("[url_citation,file_citation].0"); inner.IsObject() {
		item = inner
	}
	first := func(fields string) string { return item.Get(`[` + fields + `].#(%"?*")`).Str }
	address := strings.TrimSpace(cmp.Or(item.Str, first("url,link,uri,source")))
	title := first("title,document_title,filename,name")
	if !isWebAddress(address) { // a document's name, or an address that is not safe as a link
		title, address = cmp.Or(title, address), ""
	}
	text := first("cited_text,snippet,content,text")
	return Source{Title: firstRunes(title, 300), URL: address, Text: firstRunes(text, maxSourceRunes)}
}

func firstRunes(text string, n int) string {
	return strings.ToValidUTF8(fmt.Sprintf("%.*s", n, text), "")
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	if err != nil || len(text) > maxSourceRunes {
		return false
	}
	return address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}
