//go:build services

package services_test

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// site is what a proxy needs to know.
type site struct{ address, upstream, dir, certificate, key string }

func startNginx(t *testing.T, s site) {
	servers := recipe(t, "nginx.conf",
		"listen 80;", "listen "+harness.FreeAddress(t)+";", "listen 443 ssl http2", "listen "+s.address+" ssl http2",
		"127.0.0.1:8090", s.upstream,
		"/etc/letsencrypt/live/chat.example.com/fullchain.pem", s.certificate, "/etc/letsencrypt/live/chat.example.com/privkey.pem", s.key)
	runNginx(t, s.dir, servers)
}

func runNginx(t *testing.T, dir, servers string) {
	var scratch strings.Builder
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		fmt.Fprintf(&scratch, "%s_temp_path %s/%[1]s;\n", kind, dir)
	}
	// With no workers the user is unused, but as root nginx looks up its default, which not every system has.
	config := fmt.Sprintf("user root; daemon off; master_process off; pid %s/pid; events {} http { %s %s }", dir, &scratch, servers)
	runInBackground(t, program(t, "nginx", "-e", "stderr", "-c", writeFile(t, dir, "nginx.conf", config)))
}

func startCaddy(t *testing.T, s site) {
	config := "{\nadmin off\nauto_https off\ndefault_bind 127.0.0.1\nservers {\nprotocols h1 h2\n}\n}\n" + recipe(t, "Caddyfile",
		"chat.example.com {", fmt.Sprintf("https://%s {\ntls %s %s", s.address, s.certificate, s.key), "127.0.0.1:8090", s.upstream)
	runInBackground(t, program(t, "caddy", "run", "--config", writeFile(t, s.dir, "Caddyfile", config)))
}

// newSite makes a certificate, and an HTTP/2 client that trusts it and calls from an address of its own.
func newSite(t *testing.T, server *harness.Server) (site, *http.Client) {
	lender := httptest.NewUnstartedServer(nil)
	lender.EnableHTTP2 = true
	lender.StartTLS()
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	s := site{address: harness.FreeAddress(t), upstream: strings.TrimPrefix(server.URL, "http://"), dir: t.TempDir()}
	s.key = writeFile(t, s.dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	s.certificate = writeFile(t, s.dir, "certificate.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))

	client := lender.Client()
	client.Transport.(*http.Transport).DialContext = (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(visitor)}}).DialContext
	return s, client
}

const visitor = "127.0.0.2"

func TestProxyRecipes(t *testing.T) {
	for name, startProxy := range map[string]func(*testing.T, site){"nginx": startNginx, "Caddy": startCaddy} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := harness.NewModel(t)
			server := harness.Start(t, model.Env(), harness.Env{"CHATKEEP_PROXY_HEADER": "X-Forwarded-For"})
			s, client := newSite(t, server)
			startProxy(t, s)
			public := "https://" + s.address
			ann, root := server.Member().Via(public, client), server.Superuser().Via(public, client)
			harness.Eventually(t, "the proxy to answer", func() bool {
				_, err := ann.Try(http.MethodGet, "/api/health", nil)
				return err == nil
			})

			if seen := root.With("X-Forwarded-For", "203.0.113.7").Get("/api/health").OK().Str("data.realIP"); seen != visitor {
				t.Errorf("the visitor is taken for %s", seen)
			}
			chat := streamThroughProxy(t, server, model, ann)
			if link := ann.Post("/api/chat/sessions/"+chat+"/shares", nil).OK().Str("url"); !strings.HasPrefix(link, public+"/") {
				t.Errorf("a share link leads to %s", link)
			}

			export := ann.Get("/api/chat/sessions/"+chat+"/export").OK().Body + strings.Repeat("\n", 40<<20)
			other := server.Member().Via(public, client)
			report := other.Post("/api/chat/import", harness.Form{Files: []harness.File{{Field: "file", Name: "big.json", Data: []byte(export)}}}).OK()
			if report.Num("messages") != 2 {
				t.Errorf("a 40 MB import gave %s", report.Body)
			}
		})
	}
}

// streamThroughProxy wants each token before the next is written, and a restart to lose none.
func streamThroughProxy(t *testing.T, server *harness.Server, model *harness.Model, user *harness.Client) (session string) {
	text, gate := harness.Words(50), harness.NewGate(0)
	model.On("Write", harness.Reply{Text: text, Gate: gate})
	sent := user.Send("", "Write")
	topic := "chat/tasks/" + sent.Task
	stream, realtime := user.Stream(sent.Task), user.Realtime(topic)
	for n := 1; n <= 20; n++ {
		gate.Allow(n)
		stream.UntilText(harness.FirstTokens(text, n))
	}
	harness.Eventually(t, "the topic to catch up", func() bool { return realtime.Shown(topic).Text == stream.Text })

	server.Kill()
	if event, err := stream.Read(); err == nil {
		t.Fatalf("the stream outlives the server: %s", event.Raw)
	}
	server.Start()
	gate.Open()
	stream.Reconnect()
	if status := stream.UntilDone(); status != "completed" || stream.Text != text || stream.Snapshots != 1 {
		t.Errorf("the reply is %s after %d snapshots, as %q", status, stream.Snapshots, stream.Text)
	}
	return sent.Session
}
