package bodies

import (
	"bytes"
	"strconv"

	"github.com/pocketbase/pocketbase/tools/router"
)

// jsonField is the field of a form that PocketBase parses as JSON.
const jsonField = router.JSONPayloadKey

type byteCounter struct{ bytes *int64 }

func (c byteCounter) Write(p []byte) (int, error) {
	*c.bytes += int64(len(p))
	return len(p), nil
}

// jsonCounter counts the marks that a name or a value follows. It leaves checking the syntax to the parser.
type jsonCounter struct {
	values            *int64
	inString, escaped bool
}

func (c *jsonCounter) Write(p []byte) (int, error) {
	for _, b := range p {
		c.count(b)
	}
	return len(p), nil
}

func (c *jsonCounter) count(b byte) {
	switch {
	case c.escaped:
		c.escaped = false
	case b == '"':
		c.inString = !c.inString
	case c.inString:
		c.escaped = b == '\\'
	case b == '{' || b == '[' || b == ',' || b == ':':
		*c.values++
	}
}

// xmlCounter counts the marks of tags and attributes.
type xmlCounter struct{ values *int64 }

func (c xmlCounter) Write(p []byte) (int, error) {
	*c.values += int64(bytes.Count(p, []byte("<")) + bytes.Count(p, []byte("=")))
	return len(p), nil
}

// formCounter counts the fields of a URL-encoded form, and the values in its JSON.
type formCounter struct {
	values  *int64
	name    []byte // as much of the field's name as tells it from jsonField
	inValue bool
	escape  []byte // an unfinished %XX
	json    *jsonCounter
}

func (c *formCounter) Write(p []byte) (int, error) {
	for _, b := range p {
		c.read(b)
	}
	return len(p), nil
}

func (c *formCounter) read(b byte) {
	switch {
	case b == '&':
		*c.values++
		*c = formCounter{values: c.values}
	case b == '=' && !c.inValue:
		c.inValue = true
		if string(c.name) == jsonField {
			c.json = &jsonCounter{values: c.values}
		}
	case b == '%' || len(c.escape) > 0:
		c.escape = append(c.escape, b)
		if len(c.escape) == len("%XX") {
			decoded, _ := strconv.ParseUint(string(c.escape[1:]), 16, 8) // the parser refuses a bad one
			c.escape = c.escape[:0]
			c.count(byte(decoded))
		}
	default:
		c.count(b)
	}
}

func (c *formCounter) count(decoded byte) {
	if c.json != nil {
		c.json.count(decoded)
	} else if !c.inValue && len(c.name) <= len(jsonField) {
		c.name = append(c.name, decoded)
	}
}
