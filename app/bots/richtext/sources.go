package richtext

import (
	"fmt"
	"strings"

	"github.com/chatkeep/chatkeep/app/chat"
)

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
	for i, source := range sources {
		w.write(Format{}, fmt.Sprintf("\n[%d] ", i+1))
		w.write(Format{}.linked(addresses[i]), strings.ToValidUTF8(source.Label(), "\ufffd"))
	}
	w.flush()
	return w.spans
}
