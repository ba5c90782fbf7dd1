package harness

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// openWebUIStart bounds a start of Open WebUI, which compiles its Python the first time.
const openWebUIStart = 10 * time.Minute

// OpenWebUI is a process of the real Open WebUI, which `make .tools/open-webui/installed` installs.
type OpenWebUI struct {
	URL string
	// Dir holds webui.db and uploads.
	Dir string

	t testing.TB
}

// StartOpenWebUI runs the program on loopback, with an empty data folder. It knows no servers
// but the stand-ins for a model and for embeddings.
func StartOpenWebUI(t testing.TB, program string, model *Model) *OpenWebUI {
	t.Helper()
	address := FreeAddress(t)
	host, port, _ := strings.Cut(address, ":")
	w := &OpenWebUI{URL: "http://" + address, Dir: t.TempDir(), t: t}
	embedder := NewEmbedder(t, func(_, text string) []float32 { return []float32{1, float32(len(text))} })

	program, err := filepath.Abs(program)
	if err != nil {
		t.Fatal(err)
	}
	var output syncBuffer
	cmd := exec.CommandContext(t.Context(), program, "serve", "--host", host, "--port", port)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = w.Dir, &output, &output, noOrphans
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "DATA_DIR=" + w.Dir, "WEBUI_SECRET_KEY=" + Password,
		"OFFLINE_MODE=true", "ANONYMIZED_TELEMETRY=false", "ENABLE_OLLAMA_API=false",
		"OPENAI_API_BASE_URL=" + model.URL, "OPENAI_API_KEY=key-of-open-webui",
		"RAG_EMBEDDING_ENGINE=openai", "RAG_OPENAI_API_BASE_URL=" + embedder.URL,
	}
	if err := cmd.Start(); err != nil {
		t.Fatal("Open WebUI does not start; make test-open-webui installs it:", err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it is killed when the test ends
		close(exited)
	}()
	t.Cleanup(func() {
		if <-exited; t.Failed() {
			t.Logf("Open WebUI's output:\n%s", output.String())
		}
	})

	for deadline := time.After(openWebUIStart); ; {
		if res, err := w.Guest().Try(http.MethodGet, "/health", nil); err == nil && res.Status == http.StatusOK {
			return w
		}
		select {
		case <-exited:
			t.Fatal("Open WebUI did not start:", cmd.ProcessState)
		case <-deadline:
			t.Fatal("Open WebUI does not answer")
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// Guest returns a client of its API that is not signed in.
func (w *OpenWebUI) Guest() *Client { return &Client{t: w.t, url: w.URL} }

// As returns the client of the user whom a sign-up or a sign-in has answered.
func (w *OpenWebUI) As(login Response) *Client {
	w.t.Helper()
	login.OK()
	return &Client{
		ID: login.Str("id"), Email: login.Str("email"), Token: "Bearer " + login.Str("token"), t: w.t, url: w.URL,
	}
}
