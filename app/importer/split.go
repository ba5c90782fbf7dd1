package importer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/chatkeep/chatkeep/app/plaintext"
)

const (
	// MaxChatBytes is the size of the largest chat's JSON.
	MaxChatBytes  = 64 << 20
	maxChatValues = 2_000_000
	// maxSkipBytes is how far the end of an oversized chat is looked for.
	maxSkipBytes = 4 * MaxChatBytes
)

var (
	errDamaged  = errors.New("its JSON is damaged, and the rest could not be read")
	errCutShort = errors.New("it ends too early; download it again")
	errEndless  = fmt.Errorf(
		"one of its chats is far larger than the limit of %d MB, so the rest was not read",
		MaxChatBytes>>20,
	)

	wrapperKey = regexp.MustCompile(`[{,]\s*"(?:conversations|chats)"\s*:\s*$`)
)

// entry is the text of one chat, or the start of one that is too large.
type entry struct {
	text     string
	tooLarge bool
}

// splitter cuts a file into its chats: the items of a list, which may be wrapped
// in an object, or else objects that stand alone. It follows only brackets and
// quotes. A JSON decoder would hold a chat of any size, and stop at a broken one.
type splitter struct {
	in              *bufio.Reader
	decoder         *plaintext.Reader
	mediaType       string // as the first bytes suggest
	text            []byte
	size            int // of the entry so far, with the space before it
	started         bool
	inList, wrapped bool
}

func newSplitter(r io.Reader) *splitter {
	raw := bufio.NewReader(r)
	start, _ := raw.Peek(512) // a short file is fine, and a failure comes again with the next read
	s := &splitter{decoder: plaintext.NewReader(raw), mediaType: http.DetectContentType(start)}
	s.in = bufio.NewReaderSize(s.decoder, 64<<10)
	return s
}

// next returns io.EOF after the last entry. With another error, it returns what
// there is of the entry.
func (s *splitter) next() (entry, error) {
	for s.size = 0; ; {
		c, err := s.read()
		switch {
		case errors.Is(err, io.EOF) && s.inList:
			return entry{}, errCutShort
		case err != nil:
			return entry{}, err
		case c == ' ' || c == '\n' || c == '\r' || c == '\t' || c == ',':
		case c == '[' && !s.inList:
			s.inList, s.started = true, true
		case c == ']' && s.wrapped:
			return entry{}, io.EOF
		case c == ']' && s.inList:
			s.inList = false
		case c == '{' || s.inList:
			s.started = true
			return s.value(c)
		case s.started:
			return entry{}, errDamaged
		default:
			start, _ := s.in.Peek(512)
			return entry{}, notJSON(s.mediaType, append([]byte{c}, start...))
		}
	}
}

// HasTooManyValues reports whether one chat's JSON is past the limit of values, which bounds the memory to parse it.
func HasTooManyValues(chat string) bool {
	if strings.Count(chat, ",") <= maxChatValues {
		return false
	}
	s := newSplitter(strings.NewReader(chat))
	s.inList = true
	e, _ := s.next() // any other fault shows when the chat is parsed
	return e.tooLarge
}

// notJSON says what a file is instead, and quotes it only if it is text.
func notJSON(mediaType string, start []byte) error {
	mediaType, _, _ = strings.Cut(mediaType, ";")
	switch {
	case bytes.HasPrefix(start, []byte("SQLite format 3")):
		return errors.New("it is a database. If it is Open WebUI's, " + howToMoveIn)
	case strings.HasPrefix(mediaType, "text/"):
		return fmt.Errorf("it is not JSON, but begins with %.16q", start)
	case mediaType == "application/octet-stream":
		return errors.New("it is neither JSON nor a zip")
	default:
		_, kind, _ := strings.Cut(mediaType, "/")
		return fmt.Errorf("it is not JSON, but a %s file", strings.ToUpper(strings.TrimPrefix(kind, "x-")))
	}
}

// value reads the entry that begins with c.
func (s *splitter) value(c byte) (entry, error) {
	var (
		depth, values     int
		inString, escaped bool
		err               error
	)
	for s.text = s.text[:0]; err == nil; c, err = s.read() {
		ended := false
		switch {
		case inString:
			inString, escaped = escaped || c != '"', !escaped && c == '\\'
		case c == '"':
			inString = true
		case depth == 0 && (c == ',' || c == ']'): // after a number, say
			return entry{text: string(s.text)}, s.in.UnreadByte()
		case c == '[' && depth == 1 && !s.inList && wrapperKey.Match(s.text[max(0, len(s.text)-64):]):
			s.inList, s.wrapped = true, true
			return s.next()
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
			ended = depth <= 0
		case c == ',':
			values++
		}
		if len(s.text) <= MaxChatBytes && values <= maxChatValues {
			s.text = append(s.text, c)
		}
		if ended {
			break
		}
	}
	if errors.Is(err, io.EOF) {
		err = errCutShort
	}
	if len(s.text) > MaxChatBytes || values > maxChatValues {
		return entry{string(s.text[:1<<20]), true}, err
	}
	return entry{text: string(s.text)}, err
}

func (s *splitter) read() (byte, error) {
	s.size++
	if s.size > maxSkipBytes {
		return 0, errEndless
	}
	return s.in.ReadByte()
}
