package replies

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/bench/measure"
)

const (
	// keepingUp is the p99 lateness, in ms, up to which a contestant counts as keeping up.
	keepingUp = 2000
	// hopeless is the lateness after which it is spared higher loads.
	hopeless = 10_000
)

// BenchmarkCeiling looks for the load at which one node stops keeping up.
func BenchmarkCeiling(b *testing.B) {
	steps, compared := []int{500, 1000, 2000, 3000}, []entry{current, relay, resumable}
	results := make([][]outcome, len(compared))
	for i, e := range compared {
		for _, replies := range steps {
			o := load{replies: replies, tokens: 900, pace: paced, ramp: 20 * time.Second}.compare(b, 1, e)[0]
			if results[i] = append(results[i], o); o.late > hopeless {
				break
			}
		}
	}
	measure.Table("At 30 tokens/s", "Replies", "Exact", "p99 delay", "p99 lateness", "Peak memory")
	for i, e := range compared {
		for step, o := range results[i] {
			measure.Row("%s | %d | %.0f | %.0f ms | %.0f ms | %.0f MB", e.name, steps[step], o.exact, o.p99, o.late, o.memory)
		}
	}
	measure.Table("Target", "Result", "")
	if at := slices.Index(steps, 2000); at < len(results[0]) {
		o := results[0][at]
		measure.Row("Keeps up with 2,000 replies | %.0f ms late | %s",
			o.late, measure.Verdict(o.exact == 2000 && o.late <= keepingUp))
	}
	drawChart(b, steps, compared, results)
}

// drawChart writes the p99 lateness at each load to the file that $CHATKEEP_BENCH_CHART names.
func drawChart(b *testing.B, steps []int, compared []entry, results [][]outcome) {
	path := os.Getenv("CHATKEEP_BENCH_CHART")
	if path == "" {
		return
	}
	const left, width, bottom, decade = 70.0, 480.0, 280.0, 48.0
	x := func(replies int) float64 { return left + width*float64(replies)/float64(steps[len(steps)-1]) }
	y := func(ms float64) float64 { return bottom - decade*math.Log10(max(ms, 1)) }

	var svg strings.Builder
	draw := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	draw(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 330" font-family="system-ui, sans-serif" font-size="13" fill="#333">`)
	draw(`<rect width="720" height="330" rx="8" fill="#fff"/>`)
	draw(`<text x="%.0f" y="22" font-weight="600">How late a token reaches its reader, p99</text>`, left)
	for i, label := range []string{"1 ms", "10 ms", "100 ms", "1 s", "10 s", "100 s"} {
		at := y(math.Pow10(i))
		draw(`<path d="M%.0f %.0fh%.0f" stroke="#ddd"/><text x="%.0f" y="%.0f" text-anchor="end">%s</text>`, left, at, width, left-8, at+4, label)
	}
	for _, replies := range steps {
		draw(`<text x="%.0f" y="%.0f" text-anchor="middle">%d</text>`, x(replies), bottom+18, replies)
	}
	draw(`<text x="%.0f" y="%.0f" text-anchor="middle">Replies at once, each at 30 tokens a second</text>`, left+width/2, bottom+40)
	for i, e := range compared {
		colour, points := []string{"#0f766e", "#6b7280", "#b45309"}[i], ""
		for step, o := range results[i] {
			points += fmt.Sprintf("%.0f,%.0f ", x(steps[step]), y(o.late))
		}
		draw(`<polyline points="%s" fill="none" stroke="%s" stroke-width="2.5"/>`, points, colour)
		draw(`<text x="%.0f" y="%d" fill="%s" font-weight="600">%s</text>`, left+width+20, 60+22*i, colour, e.name)
	}
	draw(`</svg>`)
	if err := os.WriteFile(path, []byte(svg.String()), 0o644); err != nil {
		b.Fatal(err)
	}
}
