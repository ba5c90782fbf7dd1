package api

import (
	"io/fs"
	"strings"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
)

// webAppPolicy lets no script run but the app's own. Inline styles are KaTeX's.
// Images may be remote, because a reader can ask for one; the app loads none unasked.
const webAppPolicy = "default-src 'self'; script-src 'self'; style-src 'self' 'unsafe-inline'; " +
	"img-src 'self' data: blob: https: http:; font-src 'self' data:; connect-src 'self'; " +
	"object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// serveWebApp serves the built user interface, and its first page for each of its routes.
func serveWebApp(files fs.FS) func(*core.RequestEvent) error {
	asset, page := apis.Static(files, false), apis.Static(files, true)
	return func(e *core.RequestEvent) error {
		name := e.Request.PathValue(apis.StaticWildcardParam)
		header := e.Response.Header()
		header.Set("Content-Security-Policy", webAppPolicy)
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-cache")
		switch {
		case strings.HasPrefix(name, "api/"):
			return e.NotFoundError("", nil)
		case strings.HasPrefix(name, "assets/"): // named by their content
			if _, err := fs.Stat(files, name); err == nil {
				header.Set("Cache-Control", "public, max-age=31536000, immutable")
			}
			return asset(e)
		default:
			return page(e)
		}
	}
}
