package openai

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Fields reads one JSON object of a request strictly. A field that is null is absent. No
// getter fails: the request keeps its first fault, and a field that nobody reads is one too.
type Fields struct {
	request *request
	path    string
	fields  []field
}

type field struct {
	name   string
	value  gjson.Result
	isRead bool
	object *Fields // once the value has been read as one
}

type request struct {
	fault   *Error
	objects []*Fields
}

// ReadBody returns the fields of a request's body.
func ReadBody(body []byte) *Fields {
	r := &request{}
	var root gjson.Result
	if err := checkJSON(body); err != nil {
		r.fault = Invalid("", "The request's body cannot be read as a JSON object: %v.", err)
		r.fault.Code = "invalid_json"
	} else {
		root = gjson.ParseBytes(body)
	}
	return r.newFields("", root)
}

// checkJSON refuses a repeated name, one of whose values would be ignored. It lets half
// a character pass, which JavaScript sends for a text that was cut in the wrong place.
func checkJSON(body []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowInvalidUTF8(true))
	value, err := decoder.ReadValue()
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("it is empty")
	case err != nil:
		return errors.New(strings.TrimPrefix(fmt.Sprintf("%.200s", err), "jsontext: "))
	case value.Kind() != '{':
		return errors.New("it is another kind of value")
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("something follows the object")
	}
	return nil
}

func (r *request) newFields(path string, object gjson.Result) *Fields {
	f := &Fields{request: r, path: path}
	object.ForEach(func(name, value gjson.Result) bool {
		if value.Type != gjson.Null {
			f.fields = append(f.fields, field{name: name.Str, value: value})
		}
		return true
	})
	r.objects = append(r.objects, f)
	return f
}

// Err returns the request's first fault, or else the refusal of the first field that was not read.
func (f *Fields) Err() error {
	for _, object := range f.request.objects {
		for _, unread := range object.fields {
			if !unread.isRead {
				object.fail("unsupported_parameter", unread.name, "this parameter is unknown, or not supported")
			}
		}
	}
	if f.request.fault == nil {
		return nil
	}
	return f.request.fault
}

// Path is a field's place in the request, such as "messages[0].role". With "" it is the object's own.
func (f *Fields) Path(name string) string {
	name = fmt.Sprintf("%.100s", name)
	if f.path == "" || name == "" {
		return f.path + name
	}
	return f.path + "." + name
}

// Fail refuses the request for a field, unless it is refused already.
func (f *Fields) Fail(name, format string, args ...any) {
	f.fail("invalid_value", name, format, args...)
}

func (f *Fields) fail(code, name, format string, args ...any) {
	if f.request.fault == nil {
		f.request.fault = Invalid(f.Path(name), "%s: %s.", f.Path(name), fmt.Sprintf(format, args...))
		f.request.fault.Code = code
	}
}

func (f *Fields) find(name string) *field {
	for i := range f.fields {
		if f.fields[i].name == name {
			return &f.fields[i]
		}
	}
	return nil
}

// read returns a field's value if it has one that fits. kind says what would.
func (f *Fields) read(name, kind string, fits func(gjson.Result) bool) (value gjson.Result, found bool) {
	given := f.find(name)
	if given == nil {
		return value, false
	}
	given.isRead = true
	if !fits(given.value) {
		f.Fail(name, "this must be %s", kind)
		return value, false
	}
	return given.value, true
}

func isString(value gjson.Result) bool { return value.Type == gjson.String }
func isAny(gjson.Result) bool          { return true }
func textOf(value gjson.Result) string { return strings.ToValidUTF8(value.Str, "\uFFFD") }

// Has reports whether a field is given. That does not count as reading it.
func (f *Fields) Has(name string) bool { return f.find(name) != nil }

// IsString tells apart the forms of a field that may also be a list or an object.
func (f *Fields) IsString(name string) bool { return f.Has(name) && isString(f.find(name).value) }

// Require refuses the request if any of the fields is absent.
func (f *Fields) Require(names ...string) {
	for _, name := range names {
		if !f.Has(name) {
			f.fail("missing_required_parameter", name, "this is required")
		}
	}
}

// Accept reads fields that ask for nothing, such as those of an answer that a client sends back.
func (f *Fields) Accept(names ...string) {
	for _, name := range names {
		f.read(name, "", isAny)
	}
}

// Only refuses a field, with a reason, unless its JSON is one of those that ask for what is done anyway.
func (f *Fields) Only(name, why string, jsonValues ...string) {
	value, found := f.read(name, "", isAny)
	if found && !slices.Contains(jsonValues, value.Get("@ugly").Raw) {
		f.fail("unsupported_value", name, "%s", why)
	}
}

// String returns "" for an absent field.
func (f *Fields) String(name string) string {
	value, _ := f.read(name, "a string", isString)
	return textOf(value)
}

// ShortString is String for a name or an id, which has at most so many bytes.
func (f *Fields) ShortString(name string, limit int) string {
	text := f.String(name)
	if len(text) > limit {
		f.Fail(name, "this can have at most %d bytes", limit)
		return ""
	}
	return strings.Clone(text) // or whoever keeps it would keep the whole body
}

// OneOf is String for a field with a few allowed values.
func (f *Fields) OneOf(name string, allowed ...string) string {
	isAllowed := func(value gjson.Result) bool { return isString(value) && slices.Contains(allowed, value.Str) }
	value, _ := f.read(name, "one of "+strings.Join(allowed, ", "), isAllowed)
	return value.Str
}

// Strings returns a list of strings.
func (f *Fields) Strings(name string) (texts []string) {
	list, _ := f.read(name, "a list of strings", gjson.Result.IsArray)
	for _, item := range list.Array() {
		if !isString(item) {
			f.Fail(name, "this must be a list of strings")
		}
		texts = append(texts, textOf(item))
	}
	return texts
}

// Bool returns otherwise for an absent field.
func (f *Fields) Bool(name string, otherwise bool) bool {
	if value, found := f.read(name, "true or false", gjson.Result.IsBool); found {
		return value.Bool()
	}
	return otherwise
}

// Int returns nil for an absent field.
func (f *Fields) Int(name string, least, most int64) *int64 {
	var number int64
	_, found := f.read(name, fmt.Sprintf("a whole number from %d to %d", least, most), func(value gjson.Result) bool {
		var err error
		number, err = strconv.ParseInt(strings.TrimSuffix(value.Raw, ".0"), 10, 64)
		return err == nil && least <= number && number <= most
	})
	if !found {
		return nil
	}
	return &number
}

// Float returns nil for an absent field.
func (f *Fields) Float(name string, least, most float64) *float64 {
	value, found := f.read(name, fmt.Sprintf("a number from %g to %g", least, most), func(value gjson.Result) bool {
		return value.Type == gjson.Number && least <= value.Num && value.Num <= most
	})
	if !found {
		return nil
	}
	return &value.Num
}

// Object returns a field's own fields. An absent one has none.
func (f *Fields) Object(name string) *Fields {
	value, found := f.read(name, "an object", gjson.Result.IsObject)
	if !found {
		return &Fields{request: f.request, path: f.Path(name)}
	}
	given := f.find(name)
	if given.object == nil {
		given.object = f.request.newFields(f.Path(name), value)
	}
	return given.object
}

// Objects returns the items of a list of objects. It may be called once for a field.
func (f *Fields) Objects(name string) (objects []*Fields) {
	list, _ := f.read(name, "a list of objects", gjson.Result.IsArray)
	for i, item := range list.Array() {
		place := fmt.Sprintf("%s[%d]", name, i)
		if !item.IsObject() {
			f.Fail(place, "this must be an object")
			return nil
		}
		objects = append(objects, f.request.newFields(f.Path(place), item))
	}
	return objects
}

// RawObject returns an object as it was written, or nil for an absent field.
func (f *Fields) RawObject(name string) json.RawMessage {
	value, found := f.read(name, "an object", gjson.Result.IsObject)
	if !found {
		return nil
	}
	return json.RawMessage(strings.ToValidUTF8(value.Raw, "\uFFFD"))
}

// Names lists the fields of an object whose names the caller chooses. It refuses more than limit.
func (f *Fields) Names(limit int) (names []string) {
	if len(f.fields) > limit {
		f.Fail("", "this can have at most %d entries", limit)
		return nil
	}
	for _, given := range f.fields {
		names = append(names, given.name)
	}
	return names
}
