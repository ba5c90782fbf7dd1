package aisdk

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
)

// listWriter writes nested JSON lists a piece at a time. An encoder would not do,
// since it needs each string whole, and a file's string is megabytes long.
// A write error stays in the Writer, and comes back from the next item or from Flush.
type listWriter struct {
	*bufio.Writer
	afterItem bool
}

// item adds a value to the open list.
func (w *listWriter) item(value any) error {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return err
	}
	return w.write(data)
}

func (w *listWriter) parts(parts []Part) error {
	for _, part := range parts {
		if err := w.item(part); err != nil {
			return err
		}
	}
	return nil
}

// openObject adds an object, and leaves it open in a last field that begins with lastField.
func (w *listWriter) openObject(object any, lastField string) error {
	data, err := json.Marshal(object, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	err = w.write(data[:len(data)-1])
	w.open("," + lastField)
	return err
}

func (w *listWriter) open(text string) {
	_, _ = w.WriteString(text)
	w.afterItem = false
}

func (w *listWriter) close(text string) {
	_, _ = w.WriteString(text)
	w.afterItem = true
}

func (w *listWriter) write(item []byte) error {
	if w.afterItem {
		_ = w.WriteByte(',')
	}
	w.afterItem = true
	_, err := w.Write(item)
	return err
}
