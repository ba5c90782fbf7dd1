package plaintext

import (
	"strings"

	"golang.org/x/net/html/charset"
)

// DecodeHTML is Decode for a web page. Unless the page is Unicode, it goes by the encoding that
// the Content-Type header or a meta element declares.
func DecodeHTML(content []byte, contentType string) (text, assumed string) {
	text, assumed = Decode(content)
	if assumed == "" {
		return text, ""
	}
	_, name, _ := charset.DetermineEncoding(content, contentType)
	if name == assumed || name == "utf-8" { // a claim of UTF-8 has already been found to be untrue
		return text, assumed
	}
	return DecodeAs(content, name), ""
}

// DeclaresOtherEncoding reports whether the start of a web page names an encoding that Decode would not find.
func DeclaresOtherEncoding(start []byte) bool {
	_, name, _ := charset.DetermineEncoding(start, "")
	return name != "windows-1252" && !strings.HasPrefix(name, "utf-")
}

// DecodeAs decodes content by a label that browsers know, such as "shift_jis". With any other, it is Decode.
func DecodeAs(content []byte, label string) string {
	encoding, _ := charset.Lookup(label)
	if encoding == nil {
		text, _ := Decode(content)
		return text
	}
	decoded, _ := encoding.NewDecoder().Bytes(content) // these decoders replace what they cannot read
	return string(decoded)
}
