package pool

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/app/model"
)

// shapes has the checksum of each protocol's types.
var shapes = map[int]string{1: "8dbb4b4596ac", 2: "09f057b091e1"}

// A worker would pass over a field that it does not know, and so drop an image or a tool in silence.
func TestTheProtocolIsRaisedWhenItsTypesChange(t *testing.T) {
	var shape strings.Builder
	for _, sent := range []any{job{}, ticket{}, event{}} {
		describe(&shape, reflect.TypeOf(sent))
	}
	if sum := fmt.Sprintf("%.6x", sha256.Sum256([]byte(shape.String()))); sum != shapes[protocol] {
		t.Errorf("what is sent to workers has changed: raise protocol, and add %s to shapes", sum)
	}
}

func describe(out *strings.Builder, t reflect.Type) {
	fmt.Fprint(out, t.Kind(), " ")
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		describe(out, t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() {
				fmt.Fprint(out, field.Name, field.Tag.Get("json"), " ")
				describe(out, field.Type)
			}
		}
	default:
	}
}

func TestAWorkerCannotSlipScriptsIntoAReply(t *testing.T) {
	source := func(address string) []model.Source { return []model.Source{{URL: address}} }
	script := source("javascript:alert(1)")
	picture := func(mediaType, data string) *outcome {
		return &outcome{Result: model.Result{Pictures: []model.Picture{{MediaType: mediaType, Data: []byte(data)}}}}
	}
	for name, c := range map[string]struct {
		event event
		safe  bool
	}{
		"a web page":          {event{Deltas: []model.Delta{{Sources: source("https://example.com/")}}}, true},
		"a GIF":               {event{End: picture("image/gif", "GIF89a")}, true},
		"a script as a link":  {event{Deltas: []model.Delta{{Sources: script}}}, false},
		"the same at the end": {event{End: &outcome{Result: model.Result{Sources: script}}}, false},
		"an SVG":              {event{End: picture("image/svg+xml", "<svg/>")}, false},
		"a page as a PNG":     {event{End: picture("image/png", "<html>")}, false},
	} {
		if c.event.isSafe() != c.safe {
			t.Errorf("%s: want safe to be %v", name, c.safe)
		}
	}
}
