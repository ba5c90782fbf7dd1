// Package memory_test measures the server's peak memory under the largest requests and answers that it takes.
package memory_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/bench/measure"
	"github.com/chatkeep/chatkeep/tests/harness"
)

const fileBytes = 10 << 20

var photo = []byte("GIF89a" + strings.Repeat("\xff", fileBytes-6))

func BenchmarkPeakMemory(b *testing.B) {
	measure.Table("Peak memory", "Target", "Result", "")
	report := func(what string, target float64, server *harness.Server) {
		_, peak := measure.Memory(b, server.PID())
		measure.Row("%s | Under %.0f MB | %.0f MB | %s", what, target, peak, measure.Verdict(peak < target))
		server.Kill()
	}
	report("Ten 10 MB images, sent and regenerated ten times at once", 500, regenerate(b, 1, 10, photo))
	text := []byte(strings.Repeat("a", fileBytes))
	report("Two 10 MB text files, the same by each of three users", 500, regenerate(b, 3, 2, text))
	report("Ten replies of endless `data:` lines", 500, endless(b, "data: and so on\n"))
	report("Ten replies of endless newlines", 500, endless(b, textEvent(strings.Repeat("\n", 100))))
	report("The AI SDK's `/messages` for forty 10 MB photos", 150, loadPhotos(b))
}

func textEvent(text string) string {
	return fmt.Sprintf("data: {\"choices\":[{\"delta\":{\"content\":%q}}]}\n\n", text)
}

// start runs a server whose model keeps nothing of a request, unlike the stand-in.
func start(b *testing.B, answer func(io.Writer)) *harness.Server {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		answer(w)
	}))
	b.Cleanup(model.Close)
	return harness.Start(b, harness.Env{
		"CHATKEEP_MODEL_URL": model.URL, "CHATKEEP_MODEL": "m", "CHATKEEP_USER_TASK_LIMIT": "0",
	})
}

func answerAfter(pause time.Duration) func(io.Writer) {
	return func(w io.Writer) {
		time.Sleep(pause)
		_, _ = io.WriteString(w, textEvent("Seen")+`data: {"choices":[{"finish_reason":"stop"}]}`)
	}
}

func regenerate(b *testing.B, users, files int, data []byte) *harness.Server {
	server := start(b, answerAfter(time.Second))
	var form harness.Form
	for range files {
		form.Files = append(form.Files, harness.File{Field: "files", Name: "file", Data: data})
	}
	var tasks []string
	for range users {
		user := server.Member()
		prompt := user.Create("messages", form).OK().Str("id")
		for range 10 {
			tasks = append(tasks, user.Create("tasks", harness.Fields{"prompt": prompt}).OK().Str("id"))
		}
	}
	for _, task := range tasks {
		if end := server.Owner().Wait(task); end.Str("status") != "completed" {
			b.Fatal(end.Body)
		}
	}
	return server
}

func endless(b *testing.B, piece string) *harness.Server {
	server := start(b, func(w io.Writer) {
		pieces := strings.Repeat(piece, 100)
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, pieces)
		}
	})
	user := server.Member()
	var tasks []string
	for range 10 {
		tasks = append(tasks, user.Send("", "Go").Task)
	}
	for _, task := range tasks {
		user.Wait(task)
	}
	return server
}

func loadPhotos(b *testing.B) *harness.Server {
	const photos = 40
	server := start(b, answerAfter(0))
	user := server.Member()
	part := harness.Fields{"type": "file", "url": "data:image/gif;base64," + base64.StdEncoding.EncodeToString(photo)}
	for i := range photos {
		message := harness.Fields{"id": fmt.Sprint(i), "role": "user", "parts": []harness.Fields{part}}
		user.Post("/api/ai-sdk", harness.Fields{"id": "album", "message": message}).OK()
	}
	server.Stop() // so that the peak is not that of the uploads
	server.Start()
	request := measure.Must(user.Request(b.Context(), http.MethodGet, "/api/ai-sdk/album/messages", nil))
	if size := measure.Call(b, io.Discard, request); size < photos*fileBytes {
		b.Fatalf("the history has only %d bytes", size)
	}
	return server
}
