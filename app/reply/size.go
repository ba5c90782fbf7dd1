package reply

import "unicode/utf8"

// tokensPerMessage is what a chat template adds around each text.
const tokensPerMessage = 4

// size is what turns take of a request.
type size struct{ tokens, textBytes, imageBytes int }

func (s size) plus(more size) size {
	return size{s.tokens + more.tokens, s.textBytes + more.textBytes, s.imageBytes + more.imageBytes}
}

func (s size) minus(less size) size {
	return size{s.tokens - less.tokens, s.textBytes - less.textBytes, s.imageBytes - less.imageBytes}
}

// sizeOf measures a message's text. Its tokens err on the high side for prose, since some
// servers truncate silently: 3.5 ASCII characters a token, and one for any other character.
func sizeOf(text string) size {
	if text == "" {
		return size{}
	}
	ascii, escapes := 0, 0
	for i := range len(text) {
		if text[i] < utf8.RuneSelf {
			ascii++
		}
		if text[i] < ' ' && text[i] != '\n' && text[i] != '\r' && text[i] != '\t' {
			escapes += len(`u0000`) // in JSON
		}
	}
	others := utf8.RuneCountInString(text) - ascii
	return size{tokens: tokensPerMessage + ascii*2/7 + others, textBytes: len(text) + escapes}
}
