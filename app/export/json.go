package export

import (
	"bufio"
	"bytes"
	"encoding/json"
	"time"
)

// writeJSON puts each message on a line of its own, which suits grep and diff.
func (c *Chat) writeJSON(w *bufio.Writer) error {
	var value bytes.Buffer
	encoder := json.NewEncoder(&value)
	encoder.SetEscapeHTML(false)
	// write encodes a value without the given suffix, so that the header's object can be left open.
	write := func(v any, suffix string) error {
		value.Reset()
		err := encoder.Encode(v)
		w.Write(bytes.TrimSuffix(value.Bytes(), []byte(suffix)))
		return err
	}

	header := Header{FormatName, Version, time.Now().UTC().Truncate(time.Second), c.session}
	if err := write(header, "}\n"); err != nil {
		return err
	}
	w.WriteString(`,"messages":[`)
	separator := "\n"
	err := c.eachMessage(c.outline.Nodes, w, func(m *Message) error {
		w.WriteString(separator)
		separator = ",\n"
		return write(m, "\n")
	})
	w.WriteString("\n]}\n")
	return err
}
