package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/tool"
)

const maxHits = 8

// braveURL is a variable for the tests.
var braveURL = "https://api.search.brave.com/res/v1/web/search"

// searchClient needs no guard, since an admin has chosen the service. It follows no redirect:
// SearXNG answers a query such as "!!g words" with one that would take the words to another site.
var searchClient = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func (s *Server) search(ctx context.Context, query string) (tool.Result, error) {
	service, err := s.service()
	if err != nil {
		return tool.Result{}, err
	}
	var hits []tool.Source
	switch service.Name {
	case searXNG:
		hits, err = askSearXNG(ctx, service.URL, query)
	case brave:
		hits, err = askBrave(ctx, service.Key, query)
	default:
		err = errors.New("no search service is set up; an admin can choose one under Admin, Tools")
	}
	if err != nil {
		return tool.Result{}, err
	}
	return resultOf(query, hits), nil
}

func resultOf(query string, hits []tool.Source) tool.Result {
	result := tool.Result{Text: warning}
	for _, hit := range hits {
		if len(result.Sources) == maxHits || !isFound(hit.URL, query) {
			continue
		}
		hit.Title, hit.Text = fmt.Sprintf("%.300s", cmp.Or(hit.Title, hit.URL)), fmt.Sprintf("%.1000s", hit.Text)
		result.Sources = append(result.Sources, hit)
		result.Text += fmt.Sprintf("\n\n%s\n%s\n%s", hit.Title, hit.URL, hit.Text)
	}
	if len(result.Sources) == 0 {
		result.Text = "The search found nothing. Try other words."
	}
	return result
}

// isFound reports whether a hit is a web address that the service found, rather than one that it
// took from the query. A hit can be fetched unasked, so the model must not be able to choose it.
func isFound(address, query string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return false
	}
	plain := func(text string) string {
		if unescaped, err := url.QueryUnescape(text); err == nil {
			text = unescaped
		}
		return strings.ToLower(text)
	}
	return !strings.Contains(plain(query), plain(parsed.Host+strings.TrimSuffix(parsed.RequestURI(), "/")))
}

func askSearXNG(ctx context.Context, base, query string) ([]tool.Source, error) {
	base, _, _ = strings.Cut(base, "?") // other apps have people paste …/search?q=<query>
	base = strings.TrimSuffix(strings.TrimRight(base, "/"), "/search")
	answer, err := getJSON(ctx, base+"/search?"+url.Values{"q": {query}, "format": {"json"}}.Encode(), nil)
	if refusal, ok := errors.AsType[statusError](err); ok && refusal.code == http.StatusForbidden {
		return nil, errors.New("SearXNG refused; its settings must list json under search.formats")
	}
	if err != nil {
		return nil, fmt.Errorf("SearXNG: %w", err)
	}
	hits := hitsOf(answer.Get("results"), "content")
	if silent := answer.Get("unresponsive_engines"); len(hits) == 0 && silent.Get("#").Int() > 0 {
		return nil, fmt.Errorf("SearXNG's engines did not answer: %.300s", silent.Raw)
	}
	return hits, nil
}

func askBrave(ctx context.Context, key, query string) ([]tool.Source, error) {
	parameters := url.Values{"q": {query}, "text_decorations": {"false"}, "result_filter": {"web"}}
	header := http.Header{"X-Subscription-Token": {key}, "Accept": {"application/json"}}
	answer, err := getJSON(ctx, braveURL+"?"+parameters.Encode(), header)
	if err != nil {
		return nil, fmt.Errorf("ask Brave Search: %w", err)
	}
	return hitsOf(answer.Get("web.results"), "description"), nil
}

func getJSON(ctx context.Context, address string, header http.Header) (gjson.Result, error) {
	answer, err := get(ctx, searchClient, address, header)
	if err == nil && !gjson.ValidBytes(answer.body) {
		err = errors.New("its answer is not JSON")
	}
	return gjson.ParseBytes(answer.body), err
}

func hitsOf(results gjson.Result, textField string) (hits []tool.Source) {
	for _, r := range results.Array() {
		hits = append(hits, tool.Source{Title: r.Get("title").Str, URL: r.Get("url").Str, Text: r.Get(textField).Str})
	}
	return hits
}
