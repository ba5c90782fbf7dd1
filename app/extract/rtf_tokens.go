package extract

import (
	"bytes"
	"strconv"
)

// rtfToken is a brace, a control word with its number, or bytes of text.
type rtfToken struct {
	word   string
	number int
	text   []byte
}

// noNumber is the number of a control word that has none. For a switch it means on.
const noNumber = 1

// nextRTFToken splits the first token off content, which must not be empty.
func nextRTFToken(content []byte) (token rtfToken, rest []byte) {
	switch content[0] {
	case '{', '}':
		return rtfToken{word: string(content[:1])}, content[1:]
	case '\r', '\n':
		return rtfToken{}, content[1:]
	case '\\':
		return rtfControl(content[1:])
	}
	end := bytes.IndexAny(content, "{}\\\r\n")
	if end < 0 {
		end = len(content)
	}
	return rtfToken{text: content[:end]}, content[end:]
}

func rtfControl(content []byte) (token rtfToken, rest []byte) {
	letters := span(content, func(c byte) bool { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' })
	if letters == 0 {
		return rtfSymbol(content)
	}
	token = rtfToken{word: string(content[:letters]), number: noNumber}
	rest = content[letters:]
	unsigned := bytes.TrimPrefix(rest, []byte("-"))
	if digits := span(unsigned, func(c byte) bool { return c >= '0' && c <= '9' }); digits > 0 {
		end := len(rest) - len(unsigned) + digits
		token.number, _ = strconv.Atoi(string(rest[:end])) // too large a number becomes the largest
		rest = rest[end:]
	}
	rest = bytes.TrimPrefix(rest, []byte(" "))
	if token.word == "bin" {
		rest = rest[clamp(token.number, 0, len(rest)):]
	}
	return token, rest
}

func rtfSymbol(content []byte) (token rtfToken, rest []byte) {
	if len(content) == 0 {
		return rtfToken{}, nil
	}
	switch content[0] {
	case '\\', '{', '}':
		return rtfToken{text: content[:1]}, content[1:]
	case '\r', '\n':
		return rtfToken{word: "par"}, content[1:]
	case '\'':
		end := min(3, len(content))
		value, err := strconv.ParseUint(string(content[1:end]), 16, 8)
		if err == nil {
			return rtfToken{text: []byte{byte(value)}}, content[end:]
		}
	}
	return rtfToken{word: string(content[:1])}, content[1:]
}

// span counts the leading bytes that pass a test.
func span(content []byte, test func(byte) bool) int {
	for i, c := range content {
		if !test(c) {
			return i
		}
	}
	return len(content)
}

// rtfCharacters has the control words that stand for text.
var rtfCharacters = map[string]string{
	"line": "\n", "tab": "\t", "~": " ", "_": "-", "emspace": " ", "enspace": " ", "qmspace": " ",
	"emdash": "—", "endash": "–", "bullet": "•",
	"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”",
	"zwnj": "\u200C", "zwj": "\u200D", "nestcell": " ", "nestrow": "\n",
}

// rtfCodePages has the code page of each value of \fcharset that names one.
var rtfCodePages = map[int]int{
	77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258,
	177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250,
}

func codePageLabel(number int) string {
	switch number {
	case 932:
		return "shift_jis"
	case 936:
		return "gbk"
	case 949:
		return "euc-kr"
	case 950:
		return "big5"
	case 10000:
		return "macintosh"
	}
	return "windows-" + strconv.Itoa(number)
}
