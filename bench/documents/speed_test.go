package documents

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/bench/measure"
	h "github.com/chatkeep/chatkeep/tests/harness"
)

const (
	// filePassages is about how many passages a file of fileWords has.
	fileWords    = 40_000
	filePassages = 100
	dimensions   = 384
	searches     = 200
)

// prose draws made-up words by Zipf's law. None is a stop word, so even the commonest are searched for.
type prose struct{ *rand.Zipf }

func newProse(seed int) prose {
	return prose{rand.NewZipf(rand.New(rand.NewPCG(uint64(seed), 1)), 1.1, 2.7, 200_000)}
}

// words returns lines of twelve.
func (p prose) words(count int) string {
	var text strings.Builder
	for i := range count {
		text.WriteString("w" + strconv.FormatUint(p.Uint64(), 36))
		text.WriteByte(" \n"[(i%12)/11])
	}
	return text.String()
}

func randomVector(_, text string) []float32 {
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(text))), 2))
	vector := make([]float32, dimensions)
	for i := range vector {
		vector[i] = float32(random.IntN(19) - 9)
	}
	return vector
}

// BenchmarkSearch grows one library to 20,000 passages and to ten times that.
func BenchmarkSearch(b *testing.B) {
	server := measure.StartTalkative(b)
	l, talker := newLibrary(b, server), server.Member()
	measure.Table("Passages", "Search", "Stored in", "Median", "p95", "Target", "Longest gap in 20 live replies")
	row := func(how string, target time.Duration, store func()) {
		var times []time.Duration
		var took time.Duration
		talk := measure.TalkDuring(b, talker, func() {
			start := time.Now()
			store()
			took = time.Since(start)
			times = l.timeSearches()
		})
		p95 := measure.Percentile(times, 95)
		measure.Row("%d | %s | %.1f s | %.1f ms | %.1f ms | %v: %s | %.0f ms", awaitVectors(b, server), how, took.Seconds(),
			measure.Milliseconds(measure.Median(times)), measure.Milliseconds(p95), target, measure.Verdict(p95 <= target),
			measure.Milliseconds(talk.LongestGap()))
	}
	growTo := func(passages int) {
		for have := awaitVectors(b, server); have < passages; have = awaitVectors(b, server) {
			l.fill((passages-have)/filePassages+1, func(i int) (string, string) {
				return fmt.Sprint(i, ".txt"), newProse(have + i).words(fileWords)
			})
		}
	}
	row("by words", 50*time.Millisecond, func() { growTo(20_000) })
	row("by words", 50*time.Millisecond, func() { growTo(200_000) })
	row("with vectors", 150*time.Millisecond, func() { chooseEmbedder(b, server, h.NewEmbedder(b, randomVector).URL) })

	_, peak := measure.Memory(b, server.PID())
	server.Stop()
	server.Start()
	time.Sleep(6 * time.Second)
	idle, _ := measure.Memory(b, server.PID())
	database := measure.Must(os.Stat(server.Dir + "/data.db"))
	measure.Table("Database", "Memory at its peak", "Idle after a start", "Under 50 MB")
	measure.Row("%d MB | %.0f MB | %.1f MB | %s", database.Size()/1e6, peak, idle, measure.Verdict(idle < 50))
}

func (l library) timeSearches() (times []time.Duration) {
	questions := newProse(-1)
	for range searches {
		start := time.Now()
		if found := l.user.SearchDocuments(l.workspace, questions.words(10)).OK(); found.Num("items.#") != 10 {
			l.b.Fatal("a search found ", found.Body)
		}
		times = append(times, time.Since(start))
	}
	return times
}

// BenchmarkPDF reads pages of 50 lines, and the files that PDF_SAMPLES matches.
func BenchmarkPDF(b *testing.B) {
	server := measure.StartTalkative(b)
	first := newLibrary(b, server).fill(1, func(int) (string, string) { return "first.pdf", h.PDF("First") })
	measure.Table("PDF pages", "Ready after", "Pages a second", "At least 100", "Longest gap in 20 live replies")
	measure.Row("1, the first ever | %.1f s | | | ", first.Seconds())

	read := func(what string, files ...string) {
		l := newLibrary(b, server)
		var took time.Duration
		talk := measure.TalkDuring(b, server.Member(), func() {
			took = l.fill(len(files), func(i int) (string, string) { return fmt.Sprint(i, ".pdf"), files[i] })
		})
		var pages float64
		for _, count := range l.user.List("documents", "").Get("items.#.pages").Array() {
			pages += count.Float()
		}
		rate := pages / took.Seconds()
		measure.Row("%.0f, %s | %.1f s | %.0f | %s | %.0f ms", pages, what, took.Seconds(), rate,
			measure.Verdict(rate >= 100), measure.Milliseconds(talk.LongestGap()))
	}
	for _, count := range []int{200, 2000} {
		text, pages := newProse(count), make([]string, count)
		for i := range pages {
			pages[i] = text.words(600)
		}
		read("generated", h.PDF(pages...))
	}
	for _, path := range measure.Must(filepath.Glob(os.Getenv("PDF_SAMPLES"))) {
		read(filepath.Base(path), string(measure.Must(os.ReadFile(path))))
	}
}
