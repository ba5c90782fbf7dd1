package api

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/pocketbase/pocketbase/core"
)

const (
	// loginHeader carries the web app's login, which leaves Authorization to a proxy that asks for a password.
	loginHeader = "X-Chatkeep-Authorization"
	// prefixHeader names the path that a proxy has taken off. The web app sends it too, since most proxies do not.
	prefixHeader = "X-Forwarded-Prefix"
)

// plainPath matches a path that cannot be read as another host's address, nor as markup.
var plainPath = regexp.MustCompile(`^(/[\w.~%+@-]+)+$`)

// adaptToProxies is the serve hook that makes a request look the same to every route, whatever proxy it came through.
func (h *handlers) adaptToProxies(e *core.ServeEvent) error {
	public, err := url.Parse(h.app.Config.URL)
	if err != nil {
		return fmt.Errorf("read CHATKEEP_URL: %w", err)
	}
	if err := e.Next(); err != nil { // which builds the handler
		return err
	}
	routes := e.Server.Handler
	e.Server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The request is changed in place, because the server removes only the original's temporary files.
		moveLogin(w, r)
		removePrefix(r, public)
		if isOptionsForUnknownPath(routes, r) {
			r.Method = http.MethodGet // for its 404: PocketBase answers every OPTIONS with 204
		}
		routes.ServeHTTP(w, r)
	})
	return nil
}

// moveLogin leaves Chatkeep's own login in Authorization, or nothing.
func moveLogin(w http.ResponseWriter, r *http.Request) {
	if _, _, isForProxy := r.BasicAuth(); isForProxy {
		r.Header.Del("Authorization")
	}
	if login := r.Header.Get(loginHeader); login != "" {
		r.Header.Set("Authorization", login)
		// A shared cache would take a request without Authorization for a guest's.
		w.Header().Set("Cache-Control", "no-store")
	}
}

// removePrefix takes the path of CHATKEEP_URL off a request, unless the proxy has, and notes it in prefixHeader.
func removePrefix(r *http.Request, public *url.URL) {
	if public.Path == "" {
		return
	}
	rest, isUnder := strings.CutPrefix(r.URL.Path+"/", public.Path+"/")
	if isUnder {
		r.URL.Path = cmp.Or(strings.TrimSuffix("/"+rest, "/"), "/")
		r.URL.RawPath = strings.TrimPrefix(r.URL.RawPath, public.EscapedPath())
	}
	if isUnder || strings.EqualFold(r.Host, public.Host) {
		r.Header.Set(prefixHeader, public.EscapedPath())
	}
}

// prefixOf is the path under which the caller finds the server, such as /chat. It is empty at the root, and when
// nobody has named it.
func prefixOf(r *http.Request) string {
	prefix := strings.TrimSuffix(r.Header.Get(prefixHeader), "/")
	if !plainPath.MatchString(prefix) {
		return ""
	}
	return prefix
}

// publicURL is the server's address as its users know it, with no slash at the end.
func (h *handlers) publicURL(e *core.RequestEvent) string {
	origin := "http://" + e.Request.Host
	if e.IsTLS() || e.Request.Header.Get("X-Forwarded-Proto") == "https" {
		origin = "https://" + e.Request.Host
	}
	configured := h.app.Config.URL
	if configured != "" && configured != origin {
		return configured
	}
	return origin + prefixOf(e.Request)
}
