//go:build services

package services_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/tests/harness"
)

const identities = `{"identities": [
	{"name": "agent", "credentials": [{"accessKey": "agent", "secretKey": "agent-secret"}], "actions": ["Admin", "Read", "List", "Write"]},
	{"name": "chatkeep", "credentials": [{"accessKey": "reader", "secretKey": "reader-secret"}], "actions": ["Read", "List"]}
]}`

// seaweed is a SeaweedFS server with one bucket, behind a proxy that counts Chatkeep's requests.
type seaweed struct {
	proxy                    *httptest.Server
	pages, downloads, writes atomic.Int64
	agent                    *filesystem.System
}

func startSeaweed(t *testing.T) *seaweed {
	dir, address := t.TempDir(), harness.FreeAddress(t)
	config := filepath.Join(dir, "s3.json")
	if err := os.WriteFile(config, []byte(identities), 0o600); err != nil {
		t.Fatal(err)
	}
	port := func(address string) string { _, port, _ := net.SplitHostPort(address); return port }
	args := []string{
		"server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=64", "-volume.max=20", "-volume.minFreeSpace=0",
		"-s3", "-s3.config=" + config, "-s3.port=" + port(address), "-s3.port.iceberg=0",
	}
	for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc"} {
		args = append(args, "-"+flag+"="+port(harness.FreeAddress(t)))
	}
	var output strings.Builder
	weed := exec.CommandContext(t.Context(), "weed", args...)
	weed.Dir, weed.Stdout, weed.Stderr = dir, &output, &output
	if err := weed.Start(); err != nil {
		t.Fatalf("make test-services installs SeaweedFS: %v", err)
	}
	t.Cleanup(func() {
		if _ = weed.Wait(); t.Failed() {
			t.Logf("weed's output:\n%s", output.String())
		}
	})

	s := &seaweed{}
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	s.proxy = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method != http.MethodGet:
			s.writes.Add(1)
		case r.URL.Query().Has("list-type"):
			s.pages.Add(1)
		default:
			s.downloads.Add(1)
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(s.proxy.Close)

	var err error
	if s.agent, err = filesystem.NewS3("history", "us-east-1", "http://"+address, "agent", "agent-secret", true); err != nil {
		t.Fatal(err)
	}
	// An admin's first upload creates the bucket.
	harness.Eventually(t, "SeaweedFS to start", func() bool { return s.agent.Upload([]byte("No transcript"), "prod/agents/notes.md") == nil })
	return s
}

// put stores a question and its answer, whose ids start with the given letter. It tries
// again as an S3 SDK would, since a busy SeaweedFS answers the odd upload with 500.
func (s *seaweed) put(t *testing.T, sessionKey, letter string) {
	key := url.URL{Path: "prod/" + harness.TranscriptPath("garden", sessionKey)}
	content := []byte(harness.JSONL(
		harness.AgentEvent{ID: letter + "1", Type: "user", TS: 1_780_000_000_000, Data: harness.Fields{"text": "Is it ripe?"}},
		harness.AgentEvent{ID: letter + "2", Type: "assistant", TS: 1_780_000_001_000, Data: harness.Fields{"text": "Yes."}},
	))
	harness.Eventually(t, "the upload of "+sessionKey, func() bool { return s.agent.Upload(content, key.EscapedPath()) == nil })
}

func TestSyncFromS3(t *testing.T) {
	s := startSeaweed(t)
	odd := []string{"bridle:ada+x@example.com", "bridle:a b", "bridle:50%25", "bridle:why?#1", "bridle:Zoë&昨"}
	keys := odd
	for i := range 1100 {
		keys = append(keys, fmt.Sprint("telegram:", i))
	}
	for _, key := range keys {
		s.put(t, key, "a")
	}

	server := harness.Start(t, harness.Env{
		"CHATKEEP_TRANSCRIPTS": "s3://history/prod/", "CHATKEEP_SYNC_INTERVAL": "0",
		"CHATKEEP_S3_ENDPOINT": s.proxy.URL, "CHATKEEP_S3_ACCESS_KEY": "reader", "CHATKEEP_S3_SECRET": "reader-secret",
	})
	admin := server.Owner()
	sync := func(what string, downloads, messages int) {
		t.Helper()
		result := admin.Sync()
		got := fmt.Sprint(s.pages.Swap(0), s.downloads.Swap(0), result.Num("files"), result.Num("messages"), result.Num("failures.#"))
		if want := fmt.Sprint(2, downloads, len(keys), messages, 0); got != want {
			t.Fatalf("%s: pages, downloads, files, messages and failures are %s, want %s\n%s", what, got, want, result.Body)
		}
	}
	sync("the first sync", len(keys), 2*len(keys))
	for _, key := range odd {
		if found := admin.List("sessions", fmt.Sprintf("sessionKey = %q", key)).OK(); found.Num("items.0.messageCount") != 2 {
			t.Errorf("%s: %s", key, found.Body)
		}
	}
	server.Stop()
	server.Start()
	sync("a sync with nothing new", 0, 0)
	s.put(t, "telegram:999", "b")
	sync("a rewrite of the same size", 1, 2)

	for cause, change := range map[string][2]string{
		"SignatureDoesNotMatch":       {"CHATKEEP_S3_SECRET", "wrong"},
		"NoSuchBucket":                {"CHATKEEP_TRANSCRIPTS", "s3://missing"},
		"for s3://history/dev/agents": {"CHATKEEP_TRANSCRIPTS", "s3://history/dev"},
		"connection refused":          {"CHATKEEP_S3_ENDPOINT", "http://" + harness.FreeAddress(t)},
	} {
		name, right := change[0], server.Env[change[0]]
		server.Stop()
		server.Env[name] = change[1]
		server.Start()
		if result := admin.Sync(); !strings.Contains(result.Str("failures.0.error")+result.Str("notice"), cause) {
			t.Errorf("with a wrong %s, the result does not say %q: %s", name, cause, result.Body)
		}
		server.Env[name] = right
	}
	if chats := admin.List("sessions", "").Num("totalItems"); chats != len(keys) || s.writes.Load() != 0 {
		t.Errorf("%d chats are left of %d, after %d writes to the bucket", chats, len(keys), s.writes.Load())
	}
}

// SeaweedFS checks the signature, which covers the token. It issues no temporary keys here, so a
// server of the test's own demands the token in front of it.
func TestS3TakesASessionToken(t *testing.T) {
	s := startSeaweed(t)
	s.put(t, "bridle:Zoë a+b", "a")
	target, _ := url.Parse(s.proxy.URL)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isSigned := strings.Contains(r.Header.Get("Authorization"), "x-amz-security-token")
		if !isSigned || r.Header.Get("X-Amz-Security-Token") != "for-an-hour" {
			http.Error(w, "no token", http.StatusForbidden)
			return
		}
		// SeaweedFS takes only tokens that it has issued, so the request is signed again without this one.
		again, _ := http.NewRequestWithContext(r.Context(), r.Method, s.proxy.URL+r.RequestURI, nil)
		bodyHash := r.Header.Get("X-Amz-Content-Sha256")
		again.Header.Set("X-Amz-Content-Sha256", bodyHash)
		signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
		reader := aws.Credentials{AccessKeyID: "reader", SecretAccessKey: "reader-secret"}
		if err := signer.SignHTTP(r.Context(), reader, again, bodyHash, "s3", "us-east-1", time.Now()); err != nil {
			t.Error(err)
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, again)
	}))
	defer front.Close()

	server := harness.Start(t, harness.Env{
		"CHATKEEP_TRANSCRIPTS": "s3://history/prod/", "CHATKEEP_SYNC_INTERVAL": "0", "CHATKEEP_S3_ENDPOINT": front.URL,
		"CHATKEEP_S3_ACCESS_KEY": "reader", "CHATKEEP_S3_SECRET": "reader-secret", "CHATKEEP_S3_SESSION_TOKEN": "for-an-hour",
	})
	if result := server.Owner().Sync(); result.Num("messages") != 2 {
		t.Errorf("the sync: %s", result.Body)
	}
}
