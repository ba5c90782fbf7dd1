package logs

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"strings"

	"github.com/chatkeep/chatkeep/app/model"
)

var (
	// fileName ends the address of an attachment, which its sender named.
	fileName = regexp.MustCompile(`^(/api/files/[^/]*/[^/]*/).+`)
	// routeWithoutChats never sees a chat's text, and operators need its errors to fix mail, backups or OAuth2.
	routeWithoutChats = regexp.MustCompile(`^/api/(settings|backups|collections/[^/]+/(auth|request|confirm)-)`)
)

// request is what matters here of PocketBase's entry for an HTTP request.
type request struct {
	method, path string
	status       int64
}

func requestOf(record slog.Record) (r request, ok bool) {
	for attr := range record.Attrs {
		value := attr.Value.Any()
		switch attr.Key {
		case "type":
			ok = value == "request"
		case "method":
			r.method = attr.Value.String()
		case "status":
			r.status, _ = value.(int64)
		case "url":
			// A query holds searches, filters and file tokens.
			path, _, _ := strings.Cut(attr.Value.String(), "?")
			r.path = fileName.ReplaceAllString(path, "${1}…")
		}
	}
	return r, ok
}

func (r request) redact(record slog.Record) slog.Record {
	// Other errors quote what was sent, or what a model answered. The caller has been told them.
	keepsCause := r.status == http.StatusInternalServerError || routeWithoutChats.MatchString(r.path)

	redacted := slog.NewRecord(record.Time, record.Level, r.method+" "+r.path, record.PC)
	for attr := range record.Attrs {
		switch attr.Key {
		case "referer":
			continue
		case "error", "details":
			if !keepsCause {
				continue
			}
		case "url":
			attr.Value = slog.StringValue(r.path)
		}
		redacted.AddAttrs(attr)
	}
	return redacted
}

// lineLevel makes only the server's own failures errors in the JSON lines.
// PocketBase also logs an expired login as an error.
func (r request) lineLevel() slog.Level {
	if r.status >= http.StatusInternalServerError {
		return slog.LevelError
	}
	return slog.LevelDebug
}

// redactEvent drops a provider's own words, since some quote the prompt that they refuse.
func redactEvent(record slog.Record) slog.Record {
	redacted := slog.NewRecord(record.Time, record.Level, record.Message, record.PC)
	for attr := range record.Attrs {
		err, _ := attr.Value.Any().(error)
		if failure, ok := errors.AsType[*model.Error](err); ok && failure.Fault != model.Unreachable {
			attr.Value = slog.StringValue("the model's answer broke off")
			if failure.Status != 0 {
				attr.Value = slog.StringValue(fmt.Sprint("the model answered ", failure.Status))
			}
		}
		redacted.AddAttrs(attr)
	}
	return redacted
}
