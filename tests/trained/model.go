// Package trained runs a small trained model in a real llama-server and a real Ollama, for the
// tests of services and for benchmarks. Both programs must be on the PATH.
package trained

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
)

const (
	// Repository is where Hugging Face has the model.
	Repository = "HuggingFaceTB/SmolLM2-135M-Instruct"
	// Name is the model's in both servers.
	Name = "smol"
)

var (
	files      = []string{"config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "model.safetensors"}
	blobOfLine = regexp.MustCompile(`(?m)^FROM (.+)$`)
	converting sync.Mutex
)

// weights returns the path of the model as GGUF. The first call downloads it, and has Ollama convert it.
func weights(t testing.TB) string {
	converting.Lock()
	defer converting.Unlock()
	path, err := filepath.Abs(filepath.Join("..", "..", ".tools", "models", Name+".gguf")) // from a test's folder
	check(t, err)
	if _, err := os.Stat(path); err == nil {
		return path
	}

	source := t.TempDir()
	for _, name := range files {
		download(t, "https://huggingface.co/"+Repository+"/resolve/main/"+name, filepath.Join(source, name))
	}
	ollama := startOllama(t, 0)
	ollama.create(t, "FROM "+source)
	blob := blobOfLine.FindStringSubmatch(ollama.run(t, "show", Name, "--modelfile"))[1]
	check(t, os.MkdirAll(filepath.Dir(path), 0o750))
	// conda-forge's llama.cpp is built for any x86 processor, and so is slowest with Ollama's 16-bit numbers.
	// And Ollama does not know how this model cuts text into tokens, so a prefill would not be read as it was written.
	check(t, exec.Command("llama-quantize", "--override-kv", "tokenizer.ggml.pre=str:smollm", blob, path+".part", "F32").Run())
	check(t, os.Rename(path+".part", path))
	return path
}

func download(t testing.TB, address, to string) {
	answer, err := http.Get(address)
	check(t, err)
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		t.Fatalf("%s answered %s", address, answer.Status)
	}
	file, err := os.Create(to)
	check(t, err)
	defer file.Close()
	_, err = io.Copy(file, answer.Body)
	check(t, err)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
