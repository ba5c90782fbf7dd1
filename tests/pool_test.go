package tests

import (
	"net/http"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// The tests with NATS are in services/pools.
func TestAPoolWithoutNATSSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	server := h.Start(t)
	owner := server.Owner()
	for _, fields := range []h.Fields{{"name": "x"}, {"name": "x", "pool": "gpu.>"}, {"name": "x", "pool": "gpu", "url": "ftp://x"}} {
		owner.Create("providers", fields).Want(http.StatusBadRequest)
	}
	server.UsePool()
	if end := owner.Wait(owner.Send("", "Hello").Task); !strings.Contains(end.Str("error"), "CHATKEEP_NATS_URL is not set") {
		t.Errorf("the reply ended with %s", end.Body)
	}
	if status := owner.Get("/api/chat/pools").OK(); status.Str("configured") != "false" || status.Str("pools.0.name") != h.Pool {
		t.Errorf("admins are told %s", status.Body)
	}

	for missing, args := range map[string][]string{
		"--pool NAME":       {"worker"},
		"--concurrency":     {"worker", "--pool", "gpu", "--concurrency", "0"},
		"CHATKEEP_NATS_URL": {"worker", "--pool", "gpu"},
	} {
		if output, err := server.Run(args...); err == nil || !strings.Contains(output, missing) {
			t.Errorf("%v printed %q", args, output)
		}
	}
}
