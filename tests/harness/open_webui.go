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

	t       testing.TB
	program string
	env     []string
	cmd     *exec.Cmd
	exited  chan struct{}
	output  syncBuffer
}

// StartOpenWebUI runs the program on loopback, with an empty data folder. It knows no servers
// but the model at modelURL and a stand-in for embeddings.
func StartOpenWebUI(t testing.TB, program, modelURL string) *OpenWebUI {
	t.Helper()
	program, err := filepath.Abs(program)
	if err != nil {
		t.Fatal(err)
	}
	w := &OpenWebUI{URL: "http://" + FreeAddress(t), Dir: t.TempDir(), t: t, program: program}
	embedder := NewEmbedder(t, func(_, text string) []float32 { return []float32{1, float32(len(text))} })
	w.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "DATA_DIR=" + w.Dir, "WEBUI_SECRET_KEY=" + Password,
		"OFFLINE_MODE=true", "ANONYMIZED_TELEMETRY=false", "ENABLE_OLLAMA_API=false",
		"OPENAI_API_BASE_URL=" + modelURL, "OPENAI_API_KEY=key-of-open-webui",
		"RAG_EMBEDDING_ENGINE=openai", "RAG_OPENAI_API_BASE_URL=" + embedder.URL,
	}
	t.Cleanup(func() {
		if w.Kill(); t.Failed() {
			t.Logf("Open WebUI's output:\n%s", w.output.String())
		}
	})
	w.Start()
	return w
}

// Start runs it, at first or after Kill, and waits until it answers.
func (w *OpenWebUI) Start() {
	w.t.Helper()
	host, port, _ := strings.Cut(strings.TrimPrefix(w.URL, "http://"), ":")
	cmd := exec.Command(w.program, "serve", "--host", host, "--port", port)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = w.Dir, w.env, &w.output, &w.output, noOrphans
	if err := cmd.Start(); err != nil {
		w.t.Fatal("Open WebUI does not start; make test-open-webui installs it:", err)
	}
	exited := make(chan struct{})
	w.cmd, w.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // its outcome is in ProcessState
		close(exited)
	}()

	for deadline := time.After(openWebUIStart); ; {
		if res, err := w.Guest().Try(http.MethodGet, "/health", nil); err == nil && res.Status == http.StatusOK {
			return
		}
		select {
		case <-exited:
			w.t.Fatal("Open WebUI did not start:", cmd.ProcessState)
		case <-deadline:
			w.t.Fatal("Open WebUI does not answer")
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// Kill ends it with SIGKILL, if it runs.
func (w *OpenWebUI) Kill() {
	if w.cmd != nil {
		_ = w.cmd.Process.Kill() // it may have ended already
		<-w.exited
		CloseIdleConnections()
	}
}

// PID is the id of the latest process.
func (w *OpenWebUI) PID() int { return w.cmd.Process.Pid }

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
