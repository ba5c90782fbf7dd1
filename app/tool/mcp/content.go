package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chatkeep/chatkeep/app/tool"
)

// resultOf turns a server's answer into text and files. The text names each file in its place.
func resultOf(answer *sdk.CallToolResult) tool.Result {
	if answer.NeedsInput() || answer.InputRequests != nil {
		return tool.Failure("The tool stopped to ask for more input, which Chatkeep cannot give. It did not finish.")
	}
	result := tool.Result{IsError: answer.IsError}
	var parts []string
	for _, content := range answer.Content {
		text, file := readContent(content)
		if len(file.Data) > 0 {
			file = completeFile(file, len(result.Files)+1)
			result.Files = append(result.Files, file)
			text = fmt.Sprintf("[File %s, %s, %d bytes]", file.Name, file.MediaType, len(file.Data))
		}
		parts = append(parts, text)
	}
	if answer.StructuredContent != nil && !repeats(answer.StructuredContent, parts) {
		parts = append(parts, compactJSON(answer.StructuredContent))
	}
	result.Text = strings.Join(parts, "\n")
	return result
}

// readContent returns a part's text or, if it has data, a file.
func readContent(content sdk.Content) (string, tool.File) {
	const empty = "[An empty file]"
	switch c := content.(type) {
	case *sdk.TextContent:
		return c.Text, tool.File{}
	case *sdk.ImageContent:
		return empty, tool.File{MediaType: c.MIMEType, Data: c.Data}
	case *sdk.AudioContent:
		return empty, tool.File{MediaType: c.MIMEType, Data: c.Data}
	case *sdk.ResourceLink:
		return strings.TrimSpace(fmt.Sprintf("[Link to %s: %s] %s", c.Name, c.URI, c.Description)), tool.File{}
	case *sdk.EmbeddedResource:
		r := cmp.Or(c.Resource, &sdk.ResourceContents{})
		file := tool.File{Name: nameIn(r.URI), MediaType: r.MIMEType, Data: r.Blob}
		return fmt.Sprintf("[%s]\n%s", r.URI, r.Text), file
	default:
		return compactJSON(content), tool.File{}
	}
}

// nameIn is the file name at the end of a URI, if it has a plausible one.
func nameIn(uri string) string {
	uri, _, _ = strings.Cut(uri, "?")
	name := path.Base(strings.ReplaceAll(uri, `\`, "/"))
	if len(name) > 100 || strings.HasPrefix(name, ".") || path.Ext(name) == "" {
		return ""
	}
	return name
}

// completeFile names a file, and corrects its type. A provider refuses a whole request for one
// image that is not what it claims to be, so an image's type comes from its bytes.
func completeFile(file tool.File, number int) tool.File {
	detected := mimetype.Detect(file.Data)
	if file.MediaType == "" || strings.HasPrefix(file.MediaType, "image/") {
		file.MediaType, _, _ = mime.ParseMediaType(detected.String())
	}
	file.Name = cmp.Or(file.Name, fmt.Sprintf("file-%d%s", number, cmp.Or(detected.Extension(), ".bin")))
	return file
}

// repeats reports whether the text already has the structured content. Servers are asked to give
// both, and some SDKs wrap a plain value in an object with one key.
func repeats(structured any, parts []string) bool {
	forms := []any{structured}
	if object, ok := structured.(map[string]any); ok && len(object) == 1 {
		forms = slices.AppendSeq(forms, maps.Values(object))
	}
	return slices.ContainsFunc(parts, func(text string) bool {
		var parsed any = text
		_ = json.Unmarshal([]byte(text), &parsed) // other text is compared as it is
		return slices.ContainsFunc(forms, func(form any) bool {
			return form == text || reflect.DeepEqual(form, parsed)
		})
	})
}

// compactJSON encodes what has just been decoded, which cannot fail.
func compactJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}
