package richtext

import (
	"flag"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

var costlySize = flag.Int("size", 16<<10, "the size in bytes of the costly texts")

func TestCostIsInProportionToSize(t *testing.T) {
	for name, source := range harness.CostlyMarkdown(*costlySize) {
		t.Run(name, func(t *testing.T) {
			var parts []Text
			allocated := harness.Allocated(func() { parts = Parse(source).Split(4096) })
			sent := 0
			for _, part := range parts {
				for _, span := range part {
					sent += len(span.Text) + len(span.URL)
				}
			}
			if allocated > 1<<20+3000*len(source) || sent > 20*len(source) {
				t.Errorf("%d bytes allocate %d, and send %d", len(source), allocated, sent)
			}
		})
	}
}

func TestSplittingALongTextCopiesItOnce(t *testing.T) {
	text := Parse(strings.Repeat("Some **bold** words.\n\n", 20_000))
	if allocated := harness.Allocated(func() { text.Split(200) }); allocated > 20<<20 {
		t.Errorf("it allocates %d bytes", allocated)
	}
}

func TestWhatIsTooCostlyToFormatIsSentAsItIs(t *testing.T) {
	costly := strings.Repeat("> ", 500) + "@all"
	want := "{b:a}\n\n" + strings.Replace(costly, "@", "@·", 1) + "\n\n{b:b}"
	if got := sketch(Parse("**a**\n\n" + costly + "\n\n**b**")); got != want {
		t.Errorf("got %q", got)
	}
}
