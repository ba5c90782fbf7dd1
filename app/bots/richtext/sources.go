package richtext

import (
	"fmt"
	"strings"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/markup"
)

// maxListed is the most sources that are listed whether or not the reply cites them.
// Each page of an attached file is a source, and hundreds would fill several messages.
const maxListed = 12

// Reply is Parse for a reply with its sources. They are listed below it, without
// their passages, and a citation of one on the web links to that.
func Reply(markdown string, sources []chat.Source) Text {
	if len(sources) == 0 {
		return Parse(markdown)
	}
	addresses := make([]string, len(sources))
	for i, source := range sources {
		addresses[i] = source.Link()
	}
	w := writer{spans: parse(markdown, addresses)}
	if len(w.spans) > 0 {
		w.write(Format{}, "\n\n")
	}
	w.write(Format{Style: Bold}, "Sources")
	listed := toList(markdown, len(sources))
	for _, number := range listed {
		w.write(Format{}, fmt.Sprintf("\n[%d] ", number))
		w.write(Format{}.linked(addresses[number-1]), strings.ToValidUTF8(sources[number-1].Label(), "\ufffd"))
	}
	if more := len(sources) - len(listed); more > 0 {
		w.write(Format{}, fmt.Sprintf("\n… and %d more, not cited", more))
	}
	w.flush()
	return w.spans
}

// toList returns the numbers of the sources to list. Of many it takes the cited ones or, failing that, the first.
func toList(markdown string, sources int) (numbers []int) {
	cited := markup.CitedNumbers(markdown)
	for number := 1; number <= sources; number++ {
		if sources <= maxListed || cited[number] {
			numbers = append(numbers, number)
		}
	}
	if numbers == nil {
		return []int{1}
	}
	return numbers
}
