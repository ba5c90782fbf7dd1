// Package measure has what the benchmarks share: figures of a process, which it
// reads from Linux's /proc, statistics, Markdown tables, and replies in the background.
package measure

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Memory returns a process's resident memory, now and at its peak, in MB.
func Memory(t testing.TB, pid int) (resident, peak float64) {
	status := read(t, pid, "status")
	field := func(name string) float64 {
		_, rest, _ := strings.Cut(status, name+":")
		return number(t, strings.Fields(rest)[0]) * 1024 / 1e6
	}
	return field("VmRSS"), field("VmHWM")
}

// CPU returns the processor time that a process has used, in user and kernel mode.
func CPU(t testing.TB, pid int) time.Duration {
	const tick = 10 * time.Millisecond
	_, afterName, _ := strings.Cut(read(t, pid, "stat"), ") ")
	fields := strings.Fields(afterName)
	return time.Duration(number(t, fields[11])+number(t, fields[12])) * tick
}

// Family returns a process and all that descend from it.
func Family(pid int) []int {
	children := map[int][]int{}
	for _, path := range Must(filepath.Glob("/proc/[0-9]*/stat")) {
		stat, err := os.ReadFile(path)
		if err != nil || len(stat) == 0 {
			continue // it has ended since
		}
		afterName := string(stat[bytes.LastIndexByte(stat, ')')+1:])
		parent := Must(strconv.Atoi(strings.Fields(afterName)[1]))
		children[parent] = append(children[parent], Must(strconv.Atoi(filepath.Base(filepath.Dir(path)))))
	}
	family := []int{pid}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i]]...)
	}
	return family
}

func read(t testing.TB, pid int, name string) string {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func number(t testing.TB, text string) float64 {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// Percentile returns the value that p percent of the values lie below, or zero if there are none.
func Percentile[T cmp.Ordered](values []T, p int) (value T) {
	if len(values) > 0 {
		value = slices.Sorted(slices.Values(values))[min(len(values)*p/100, len(values)-1)]
	}
	return value
}

// Median is the 50th percentile.
func Median[T cmp.Ordered](values []T) T { return Percentile(values, 50) }

// Milliseconds is d as a number for a table.
func Milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// Table starts a Markdown table on standard output.
func Table(columns ...string) {
	fmt.Printf("\n| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

// Row prints a row of the table. format separates its cells with " | ".
func Row(format string, args ...any) { fmt.Printf("| "+format+" |\n", args...) }

// Verdict says whether a target holds.
func Verdict(holds bool) string {
	if holds {
		return "met"
	}
	return "**missed**"
}

// Call copies the answer to a request into w. Unlike the harness, it waits however long that takes.
func Call(b *testing.B, w io.Writer, request *http.Request) (size int64) {
	response, err := http.DefaultClient.Do(request)
	if err == nil {
		defer response.Body.Close()
		size, err = io.Copy(w, response.Body)
	}
	if err != nil {
		b.Fatal(err)
	}
	if response.StatusCode != http.StatusOK {
		b.Fatal(request.URL.Path, " answered ", response.Status)
	}
	return size
}

// Must is for preparations that have no reason to fail.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
