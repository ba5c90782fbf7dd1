package hooks

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"github.com/chatkeep/chatkeep/app"
)

// bindServer ties the app's work to the server's lifetime.
func bindServer(a *app.App) {
	a.OnServe().Bind(&hook.Handler[*core.ServeEvent]{
		Priority: -1, // the other serve hooks may count on the work having started
		Func:     func(e *core.ServeEvent) error { return listenAndStart(a, e) },
	})
	a.OnServe().BindFunc(func(e *core.ServeEvent) error { return printSetupLink(a, e) })
	a.OnServe().BindFunc(func(e *core.ServeEvent) error {
		if err := trustProxy(e.App, a.Config.ProxyHeader); err != nil {
			return fmt.Errorf("apply CHATKEEP_PROXY_HEADER: %w", err)
		}
		return e.Next()
	})
	a.OnTerminate().Bind(&hook.Handler[*core.TerminateEvent]{
		Priority: -10_000, // ahead of the HTTP server's shutdown, which can take a second
		Func: func(e *core.TerminateEvent) error {
			stopErr := a.StopWork()
			return errors.Join(stopErr, e.Next())
		},
	})
}

// listenAndStart takes the port first, or each start that fails on it would cost every reply a restart.
func listenAndStart(a *app.App, e *core.ServeEvent) error {
	listener, err := net.Listen("tcp", e.Server.Addr)
	if err != nil {
		return err
	}
	e.Listener = listener
	if err := a.StartWork(); err != nil {
		return err
	}
	return e.Next()
}

// printSetupLink replaces PocketBase's installer with a link that makes the owner too.
func printSetupLink(a *app.App, e *core.ServeEvent) error {
	e.InstallerFunc = nil
	if err := e.Next(); err != nil {
		return err
	}
	required, err := a.Setup.Required()
	if required {
		// A fragment reaches no proxy's or server's log.
		fmt.Printf("\nThis server has no owner yet. Open this link to become it:\n\n  %s/setup#%s\n\n",
			cmp.Or(a.Config.URL, localURL(e.Server.Addr)), a.Setup.Token)
	}
	return err
}

// localURL is where a browser on this machine finds a server that listens on addr.
func localURL(addr string) string {
	host, port, _ := net.SplitHostPort(addr)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	if port == "443" {
		return "https://" + host
	}
	return "http://" + net.JoinHostPort(host, port)
}

// trustProxy has PocketBase take a client's address from the header, for its rate limits and its log.
func trustProxy(pb core.App, header string) error {
	settings := pb.Settings()
	headers := []string{header}
	isApplied := slices.Equal(settings.TrustedProxy.Headers, headers) && !settings.TrustedProxy.UseLeftmostIP
	if header == "" || isApplied {
		return nil
	}
	// Only the rightmost address comes from the proxy itself. The client may have made up the others.
	settings.TrustedProxy = core.TrustedProxyConfig{Headers: headers}
	return pb.Save(settings)
}
