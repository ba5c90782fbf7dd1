package format

import (
	"encoding/base64"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cast"
	"github.com/tidwall/gjson"
)

// first returns the first of the members that is not null or empty text, or else
// any that is present.
func first(o object, keys ...string) (value gjson.Result) {
	for _, key := range keys {
		if member, present := o[key]; present {
			value = member
			if member.Type != gjson.Null && member.Raw != `""` {
				break
			}
		}
	}
	return value
}

// moment reads a date in words, or in seconds, milliseconds or finer since 1970.
// It is zero for anything else.
func moment(value gjson.Result) time.Time {
	const year5138 = 1e11
	t := cast.ToTime(value.Str)
	if n, err := strconv.ParseFloat(value.String(), 64); err == nil && n > 0 && n < year5138*1e9 {
		for n >= year5138 {
			n /= 1000
		}
		t = time.UnixMicro(int64(n*1e6 + 0.5))
	}
	t = t.UTC()
	if t.Unix() <= 0 || t.Unix() >= year5138 {
		return time.Time{}
	}
	return t
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// paragraphs joins those texts that are not blank.
func paragraphs(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if !isBlank(text) {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, "\n\n")
}

// texts joins a member of each item of a list.
func texts(list gjson.Result, member string) string {
	var all []string
	for _, item := range list.Array() {
		all = append(all, item.Get(member).Str)
	}
	return paragraphs(all...)
}

// textFile is an attachment whose text is in the JSON itself.
func textFile(name, text string) File {
	return File{
		Name: name,
		Size: int64(len(text)),
		Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil },
	}
}

// linkedFile is an attachment given by its address. Only a data: URL holds the
// file; nothing is ever fetched.
func linkedFile(name, url string) File {
	kind, data, inline := strings.Cut(url, ";base64,")
	if !inline || !strings.HasPrefix(kind, "data:") {
		return File{Name: name}
	}
	return File{Name: name, Size: int64(base64.StdEncoding.DecodedLen(len(data))), Open: func() (io.ReadCloser, error) {
		return io.NopCloser(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data))), nil
	}}
}
