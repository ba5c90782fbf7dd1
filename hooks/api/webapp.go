package api

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
	"github.com/pocketbase/pocketbase/tools/router"
)

// webAppPolicy lets no script run but the app's own. Inline styles are KaTeX's.
// Images may be remote, because a reader can ask for one; the app loads none unasked.
const webAppPolicy = "default-src 'self'; script-src 'self'; style-src 'self' 'unsafe-inline'; " +
	"img-src 'self' data: blob: https: http:; font-src 'self' data:; connect-src 'self'; " +
	"object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"

// previewPage holds the preview of a reply's HTML, and carries most of its own policy.
const previewPage = "preview.html"

// confinePreview sets the part of the preview's policy that only a header can give.
func confinePreview(header http.Header) {
	header.Set("Content-Security-Policy", "sandbox allow-scripts allow-forms allow-modals; frame-ancestors 'self'")
	// An empty list forbids every connection, also those that no content security policy covers.
	header.Set("Connection-Allowlist", "()")
	header.Set("X-DNS-Prefetch-Control", "off")
}

// compressWebApp uses a level that saves 3% over the default. The highest takes twice as long, and saves little more.
func compressWebApp() *hook.Handler[*core.RequestEvent] {
	const level = 8
	return apis.GzipWithConfig(apis.GzipConfig{Level: level})
}

// serveWebApp serves the built user interface, and its first page for each of its routes.
func serveWebApp(files fs.FS) func(*core.RequestEvent) error {
	serveFile := apis.Static(files, false)
	return func(e *core.RequestEvent) error {
		if isForPrograms(e.Request) {
			return e.NotFoundError("", nil)
		}
		name := e.Request.PathValue(apis.StaticWildcardParam)
		info, err := fs.Stat(files, name)
		isFile := err == nil && !info.IsDir() && name != router.IndexPage
		isAsset := strings.HasPrefix(name, "assets/")

		header := e.Response.Header()
		header.Set("Content-Security-Policy", webAppPolicy)
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-cache")
		switch {
		case isFile && isAsset: // named by its content
			header.Set("Cache-Control", "public, max-age=31536000, immutable")
			return serveFile(e)
		case name == previewPage:
			confinePreview(header)
			return serveFile(e)
		case isFile:
			return serveFile(e)
		case isAsset:
			return e.NotFoundError("", nil)
		default:
			return servePage(e, files)
		}
	}
}

// isForPrograms tells whether a request's path is one of those that never get the web app.
func isForPrograms(r *http.Request) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	return first == "api" || first == "v1"
}

// isOptionsForUnknownPath leaves out a browser's preflight, which must pass for a page to see the 404 that follows.
func isOptionsForUnknownPath(routes http.Handler, r *http.Request) bool {
	mux, isMux := routes.(*http.ServeMux)
	isPreflight := r.Header.Get("Access-Control-Request-Method") != ""
	if r.Method != http.MethodOptions || isPreflight || !isMux || !isForPrograms(r) {
		return false
	}
	methods := []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	for _, method := range methods {
		_, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL})
		if strings.Contains(pattern, " /api/") || strings.Contains(pattern, " /v1/") {
			return false
		}
	}
	return true
}

// servePage serves the first page with a <base> that leads to the app's root, from which it finds all else.
func servePage(e *core.RequestEvent, files fs.FS) error {
	page, err := fs.ReadFile(files, router.IndexPage)
	if err != nil {
		return fmt.Errorf("read the web app's page: %w", err)
	}
	page = bytes.Replace(page, []byte(`<base href="./"`), []byte(`<base href="`+rootOf(e.Request)+`"`), 1)
	e.Response.Header().Add("Vary", prefixHeader)
	return e.Blob(http.StatusOK, "text/html; charset=utf-8", page)
}

// rootOf leads from a page to the app's root. A proxy may have taken off a prefix without naming it, and then only
// a relative address is right.
func rootOf(r *http.Request) string {
	if prefix := prefixOf(r); prefix != "" {
		return prefix + "/"
	}
	depth := strings.Count(r.URL.EscapedPath(), "/") - 1
	return "./" + strings.Repeat("../", max(depth, 0))
}
