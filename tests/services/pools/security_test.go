//go:build services

package pools

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func writeFile(t *testing.T, dir, name string, content []byte) (path string) {
	t.Helper()
	path = filepath.Join(dir, name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// configWithTLS is deploy/nats.conf with its tls block turned on, and a certificate that is its own authority.
func configWithTLS(t *testing.T) (config, authority string) {
	t.Helper()
	donor := httptest.NewTLSServer(http.NotFoundHandler())
	donor.Close()
	key, keyErr := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	shipped, readErr := os.ReadFile(h.NATSConfig(t))
	if err := errors.Join(keyErr, readErr); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	writeFile(t, dir, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})
	changed := regexp.MustCompile(`(?m)^# (tls \{|  \w+_file: .*|\})$`).ReplaceAllString(string(shipped), "$1")
	changed = strings.ReplaceAll(changed, "/etc/nats", dir)
	return writeFile(t, dir, "nats.conf", []byte(changed)), writeFile(t, dir, "cert.pem", certificate)
}

func TestWithTLSNoTextIsOnTheWire(t *testing.T) {
	t.Parallel()
	config, authority := configWithTLS(t)
	relay, model := h.NewRelay(t, h.StartNATSWith(t, config).Address), h.NewModel(t)
	settings := func(login string) h.Env {
		file := writeFile(t, t.TempDir(), "url", []byte("tls://"+login+"@"+relay.Address+"\n"))
		return h.Env{"CHATKEEP_NATS_URL": "", "CHATKEEP_NATS_URL_FILE": file, "SSL_CERT_FILE": authority}
	}
	server := h.Start(t, settings("server:server-secret"))
	server.UsePool()
	h.StartWorker(t, relay.Address, model.URL, 1, settings("gpu:worker-secret"))

	ann := server.Member()
	if end := ann.Wait(ann.Send("", "Hello there").Task); end.Str("response") != "You said: Hello there" {
		t.Errorf("the reply ended with %s", end.Body)
	}
	if passed := relay.Passed(); strings.Contains(passed, "Hello there") || strings.Contains(passed, "-secret") {
		t.Error("a chat or a password can be read on the wire")
	}
}

func TestNATSWritesNoTextToItsFiles(t *testing.T) {
	s := newSetUp(t)
	s.startWorker()
	s.model.On("A private question", h.Reply{Text: "A private answer now", Gate: h.NewGate(3)})
	s.begin("A private question", "A private answer")
	err := filepath.WalkDir(s.nats.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			t.Errorf("NATS has written %s", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAWorkersUserIsKeptToItsPool(t *testing.T) {
	t.Parallel()
	address := h.StartNATS(t).Address
	for _, login := range []string{"", "gpu:wrong@", "server:worker-secret@"} {
		if _, err := nats.Connect("nats://" + login + address); !errors.Is(err, nats.ErrAuthorization) {
			t.Errorf("connecting as %q gave %v", login, err)
		}
	}

	wantRefused := func(subject string, use func(*nats.Conn) error) {
		t.Helper()
		quietly := nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})
		conn, err := nats.Connect("nats://gpu:worker-secret@"+address, quietly)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		if err := errors.Join(use(conn), conn.Flush()); err != nil {
			t.Fatal(err)
		}
		if !errors.Is(conn.LastError(), nats.ErrPermissionViolation) {
			t.Errorf("%s is not refused: %v", subject, conn.LastError())
		}
	}
	for _, subject := range []string{"chatkeep.other.calls.>", "chatkeep.other.live.>", "chatkeep.other.inbox.>", "_INBOX.>"} {
		wantRefused(subject, func(conn *nats.Conn) error {
			_, err := conn.SubscribeSync(subject)
			return err
		})
	}
	for _, subject := range []string{
		"chatkeep.other.workers", "chatkeep.other.calls.a.log", "$JS.API.DIRECT.GET.CHATKEEP_other",
		"$JS.API.CONSUMER.MSG.NEXT.CHATKEEP_other.replies-1", "$JS.API.STREAM.PURGE.CHATKEEP_gpu",
	} {
		wantRefused(subject, func(conn *nats.Conn) error { return conn.Publish(subject, nil) })
	}
}
