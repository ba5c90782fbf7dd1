//go:build linux

package imports_test

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/bench/measure"
	"github.com/chatkeep/chatkeep/tests/harness"
)

// BenchmarkMoveIn moves in two Open WebUIs, one ten times the other, to show that memory does not follow the size.
func BenchmarkMoveIn(b *testing.B) {
	measure.Table("Move from Open WebUI", "webui.db", "Dry run", "Move", "Second move", "Peak memory")
	for _, chats := range []int{200, 2000} {
		server, data := harness.Start(b), harness.NewWebUIData(b, "0.12", harness.NewModel(b))
		data.AddChats(chats, 20, strings.Repeat(" Some more words.", 90))

		var peak int64
		run := func(flags ...string) float64 {
			args := append([]string{"import", data.Dir, "--everyone", "--dir", server.Dir}, flags...)
			command, start := exec.Command(harness.Binary(b), args...), time.Now()
			measure.Must(command.Output())
			peak = max(peak, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) // in KB
			return time.Since(start).Seconds()
		}
		dryRun, first, second := run("--dry-run"), run(), run()
		measure.Row("%d chats of 20 messages | %d MB | %.1f s | %.1f s | %.1f s | %d MB",
			chats, measure.Must(os.Stat(data.Database)).Size()>>20, dryRun, first, second, peak>>10)
	}
}
