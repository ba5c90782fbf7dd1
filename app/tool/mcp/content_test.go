package mcp

import (
	"encoding/json"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestEveryKindOfContentIsKept(t *testing.T) {
	const png = `"iVBORw0KGgoAAAANSUhEUg=="`
	for _, c := range []struct{ answer, want string }{
		{`"content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]`, "a\nb"},
		{
			`"content":[{"type":"image","mimeType":"image/jpeg","data":` + png + `}]`,
			"[File file-1.png, image/png, 16 bytes]",
		},
		{
			`"content":[{"type":"audio","mimeType":"audio/wav","data":"AAEC"}]`,
			"[File file-1.bin, audio/wav, 3 bytes]",
		},
		{`"content":[{"type":"resource","resource":{"uri":"x:/a","text":"b"}}]`, "[x:/a]\nb"},
		{
			`"content":[{"type":"resource","resource":{"uri":"x:/../a.png","blob":` + png + `}}]`,
			"[File a.png, image/png, 16 bytes]",
		},
		{`"content":[{"type":"resource_link","uri":"x:/a","name":"A"}]`, "[Link to A: x:/a]"},

		{`"content":[],"structuredContent":{"n":"<1>"}`, `{"n":"<1>"}`},
		{`"content":[{"type":"text","text":"One"}],"structuredContent":{"n":1}`, "One\n{\"n\":1}"},
		{`"content":[{"type":"text","text":"{\"n\": 1}"}],"structuredContent":{"n":1}`, `{"n": 1}`},
		{`"content":[{"type":"text","text":"One"}],"structuredContent":{"result":"One"}`, "One"},
	} {
		var decoded sdk.CallToolResult
		if err := json.Unmarshal([]byte("{"+c.answer+"}"), &decoded); err != nil {
			t.Fatal(err)
		}
		result := resultOf(&decoded)
		if result.Text != c.want || len(result.Files) != strings.Count(c.want, "[File") {
			t.Errorf("%s gave %q and %d files", c.answer, result.Text, len(result.Files))
		}
	}
}
