package journal

import (
	"fmt"
	"hash/crc32"
	"strconv"
)

// Cursor is a reader's place in a reply. The zero Cursor is the beginning.
//
// It carries checksums of what lies before it, because a restored backup or a
// power cut can make the server write different text under the same id.
type Cursor struct {
	text, reasoning mark
}

type mark struct {
	offset int
	sum    uint32
}

// ParseCursor reads what Cursor.Append wrote. It reports false unless the cursor
// lies within reply and follows exactly the same text.
func ParseCursor(s string, reply Reply) (Cursor, bool) {
	var c Cursor
	_, err := fmt.Sscanf(s, "%d.%x.%d.%x", &c.text.offset, &c.text.sum, &c.reasoning.offset, &c.reasoning.sum)
	if err != nil || string(c.Append(nil)) != s || !c.Within(reply) {
		return Cursor{}, false
	}
	return c, true
}

// Within reports whether reply begins with the text that c has passed.
func (c Cursor) Within(reply Reply) bool {
	return c.text.within(reply.Text) && c.reasoning.within(reply.Reasoning)
}

// TextOffset is how many bytes of text c has passed.
func (c Cursor) TextOffset() int { return c.text.offset }

// Advance moves c to the end of reply and returns what it passed.
func (c *Cursor) Advance(reply Reply) (text, reasoning string) {
	return c.text.advance(reply.Text), c.reasoning.advance(reply.Reasoning)
}

// Append appends the cursor's text form to b.
func (c Cursor) Append(b []byte) []byte {
	return c.reasoning.append(append(c.text.append(b), '.'))
}

func (m mark) within(s string) bool {
	return m.offset >= 0 && m.offset <= len(s) && crc32.ChecksumIEEE([]byte(s[:m.offset])) == m.sum
}

func (m *mark) advance(s string) string {
	passed := s[m.offset:]
	m.offset = len(s)
	m.sum = crc32.Update(m.sum, crc32.IEEETable, []byte(passed))
	return passed
}

func (m mark) append(b []byte) []byte {
	b = strconv.AppendInt(b, int64(m.offset), 10)
	return strconv.AppendUint(append(b, '.'), uint64(m.sum), 16)
}
