package trained

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// OpenTemplate leaves a last assistant message open, as the templates in Ollama's library do.
// The one that Ollama picks for an imported model closes it, and starts another.
const OpenTemplate = `{{- range $i, $m := .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if ne (len (slice $.Messages $i)) 1 }}<|im_end|>
{{ else if ne .Role "assistant" }}<|im_end|>
<|im_start|>assistant
{{ end }}{{ end }}`

// LlamaServer starts llama.cpp with so many slots of that context size, and returns its address.
func LlamaServer(t testing.TB, contextSize, slots int, flags ...string) string {
	address := harness.FreeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	flags = append(flags, "--model", weights(t), "--alias", Name, "--host", host, "--port", port, "--offline",
		"--threads", "1", "--parallel", strconv.Itoa(slots), "--ctx-size", strconv.Itoa(contextSize*slots))
	start(t, exec.CommandContext(t.Context(), "llama-server", flags...), "http://"+address+"/health")
	return "http://" + address
}

// Ollama starts Ollama with that context size, and returns its address. With no template, it picks one itself.
func Ollama(t testing.TB, contextSize int, template string) string {
	modelfile := "FROM " + weights(t) + "\nPARAMETER num_thread 1\nPARAMETER stop <|im_end|>\n"
	if template != "" {
		modelfile += `TEMPLATE """` + template + `"""`
	}
	server := startOllama(t, contextSize)
	server.create(t, modelfile)
	return server.url
}

type ollama struct {
	url string
	env []string
}

func startOllama(t testing.TB, contextSize int) ollama {
	address := harness.FreeAddress(t)
	o := ollama{url: "http://" + address, env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "OLLAMA_HOST=" + address,
		"OLLAMA_NO_CLOUD=1", // or it would call ollama.com
		fmt.Sprint("OLLAMA_CONTEXT_LENGTH=", contextSize),
	}}
	start(t, o.command(t, "serve"), o.url+"/api/version")
	return o
}

func (o ollama) create(t testing.TB, modelfile string) {
	path := filepath.Join(t.TempDir(), "Modelfile")
	check(t, os.WriteFile(path, []byte(modelfile), 0o600))
	o.run(t, "create", Name, "--file", path)
}

func (o ollama) run(t testing.TB, args ...string) string {
	output, err := o.command(t, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("ollama %s: %v\n%s", args[0], err, output)
	}
	return string(output)
}

func (o ollama) command(t testing.TB, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "ollama", args...)
	command.Env = o.env
	return command
}

// start runs a server until the test ends, and waits for it to answer at the address.
func start(t testing.TB, server *exec.Cmd, address string) {
	var output strings.Builder
	server.Stdout, server.Stderr = &output, &output
	// Ollama ends its model's process only if it is asked to stop.
	server.Cancel = func() error { return server.Process.Signal(os.Interrupt) }
	server.WaitDelay = 10 * time.Second
	if err := server.Start(); err != nil {
		t.Fatalf("make test-services installs %s: %v", server.Args[0], err)
	}
	t.Cleanup(func() {
		if _ = server.Wait(); t.Failed() {
			t.Logf("%s ended with:\n%s", server.Args[0], output.String()[max(0, output.Len()-1500):])
		}
	})
	harness.Eventually(t, server.Args[0]+" to start", func() bool {
		answer, err := http.Get(address)
		if err != nil {
			return false
		}
		answer.Body.Close()
		return answer.StatusCode == http.StatusOK
	})
}
