package extract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/app/extract/extracttest"
)

// slowFile is small, and keeps a child busy for many seconds.
func slowFile() *bytes.Reader {
	row := `<table-row number-rows-repeated="1000"><table-cell number-columns-repeated="1000"/></table-row>`
	return bytes.NewReader(odt("", strings.Repeat("<table>"+row+"</table>", 20_000)))
}

func readHello(t *testing.T, reader *Reader) {
	t.Helper()
	document, err := reader.Read(t.Context(), "a.txt", strings.NewReader("Hello"))
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, document, "Hello")
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func isRunning(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(status), ") Z ")
}

func TestChildIsReusedHasNoSecretsAndEndsWhenIdle(t *testing.T) {
	t.Setenv("CHATKEEP_MODEL_KEY", "secret")
	reader := newTestReader(t)
	reader.idleTime = time.Hour
	readHello(t, reader)
	pid := reader.idle[0].cmd.Process.Pid
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	if string(environment) != "GOMAXPROCS=2\x00" {
		t.Errorf("the child has %d variables", bytes.Count(environment, []byte{0}))
	}
	if priority, _ := syscall.Getpriority(syscall.PRIO_PGRP, pid); 20-priority < childNiceness {
		t.Errorf("a thread of the child has the niceness %d", 20-priority)
	}

	readHello(t, reader)
	if len(reader.idle) != 1 || reader.idle[0].cmd.Process.Pid != pid {
		t.Error("the child was not used again")
	}
	reader.idleTime = time.Millisecond
	readHello(t, reader)
	eventually(t, "the idle child to end", func() bool { return !isRunning(pid) })
	readHello(t, reader)
}

func TestChildThatDiedWhileIdleIsReplaced(t *testing.T) {
	reader := newTestReader(t)
	readHello(t, reader)
	reader.idle[0].kill()
	readHello(t, reader)
}

func TestLimitsCostOneFileAlone(t *testing.T) {
	reader := newTestReader(t)
	_, err := reader.Read(t.Context(), "a.txt", io.NewSectionReader(nil, 0, MaxFileSize+1))
	wantRefusal(t, err, OverLimit, "100 MB")

	reader.memoryLimit = 64 << 20
	row := `<table-row number-rows-repeated="1000"><table-cell number-columns-repeated="1000"><p>` +
		strings.Repeat("a", 1000) + "</p></table-cell></table-row>"
	_, err = reader.Read(t.Context(), "a.odt", bytes.NewReader(odt("", "<table>"+row+"</table>")))
	wantRefusal(t, err, OverLimit, "memory")
	readHello(t, reader)

	reader.timeLimit = 200 * time.Millisecond
	_, err = reader.Read(t.Context(), "a.odt", slowFile())
	wantRefusal(t, err, OverLimit, "time")
	reader.timeLimit = maxTime
	readHello(t, reader)
}

func TestSmallFilesPassSlowOnes(t *testing.T) {
	reader := newTestReader(t)
	reader.quickTime = 500 * time.Millisecond
	const slowFiles = quickSlots + slowSlots
	ended := make(chan error)
	for range slowFiles {
		go func() {
			_, err := reader.Read(context.Background(), "a.odt", slowFile())
			ended <- err
		}()
	}
	eventually(t, "a file to count as slow", func() bool { return len(reader.slow) == slowSlots })
	readHello(t, reader)

	reader.Close()
	for range slowFiles {
		if err := <-ended; !errors.Is(err, ErrClosed) {
			t.Errorf("a slow file ended with %v", err)
		}
	}
}

func TestFileThatLosesItsQuickSlotIsReadLater(t *testing.T) {
	reader := newTestReader(t)
	reader.quickTime = 0
	reader.slow <- struct{}{}
	time.AfterFunc(time.Second, func() { <-reader.slow })
	pages := make([]string, 200)
	pages[199] = extracttest.Text(50, 700, "Last")
	document, err := reader.Read(t.Context(), "a.pdf", bytes.NewReader(extracttest.PDF(pages...)))
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, document, "Last")
}

func TestChildEndsWithAKilledServer(t *testing.T) {
	const variable = "EXTRACT_TEST_SERVER"
	if os.Getenv(variable) != "" {
		reader := newTestReader(t)
		readHello(t, reader)
		fmt.Println(reader.idle[0].cmd.Process.Pid)
		_, _ = reader.Read(t.Context(), "a.odt", slowFile())
		return
	}
	server := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	server.Env = append(os.Environ(), variable+"=1", "TMPDIR="+t.TempDir())
	output, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	var pid int
	if _, err := fmt.Fscan(output, &pid); err != nil {
		t.Fatal(err)
	}
	time.Sleep(200 * time.Millisecond) // so that it is, most likely, in the middle of the file
	_ = server.Process.Kill()
	_ = server.Wait()
	eventually(t, "the child to end", func() bool { return !isRunning(pid) })
}
