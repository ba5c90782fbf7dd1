// Package logs keeps chat text and secrets out of PocketBase's log, and writes a
// copy of that log as JSON lines, for Docker and journald.
package logs

import (
	"context"
	"errors"
	"io"
	"log/slog"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/logger"
)

// Attach takes over the logger of an app that has just been bootstrapped. What is
// at level or above also goes to out.
func Attach(app core.App, out io.Writer, level slog.Level) {
	table := app.Logger().Handler().(*logger.BatchHandler)
	// PocketBase has no setter, and every transaction's app shares this one value.
	*app.Logger() = *slog.New(handler{table, slog.NewJSONHandler(out, &slog.HandlerOptions{Level: level})})

	// PocketBase would do this itself, but no longer finds its handler.
	app.OnSettingsReload().BindFunc(func(e *core.SettingsReloadEvent) error {
		err := e.Next()
		if !app.IsDev() {
			table.SetLevel(slog.Level(app.Settings().Logs.MinLevel))
		}
		return err
	})
}

// handler redacts an entry, and passes it to PocketBase's table and to the JSON lines.
type handler struct{ table, lines slog.Handler }

func (h handler) Enabled(ctx context.Context, level slog.Level) bool {
	return h.table.Enabled(ctx, level) || h.lines.Enabled(ctx, level)
}

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	lineLevel := record.Level
	if request, ok := requestOf(record); ok {
		record, lineLevel = request.redact(record), request.lineLevel()
	} else {
		record = redactEvent(record)
	}
	line := record
	line.Level = lineLevel
	// The line comes first: the table may be on the very disk that has failed.
	return errors.Join(handleIfEnabled(ctx, h.lines, line), handleIfEnabled(ctx, h.table, record))
}

func handleIfEnabled(ctx context.Context, to slog.Handler, record slog.Record) error {
	if !to.Enabled(ctx, record.Level) {
		return nil
	}
	return to.Handle(ctx, record)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.table.WithAttrs(attrs), h.lines.WithAttrs(attrs)}
}

func (h handler) WithGroup(name string) slog.Handler {
	return handler{h.table.WithGroup(name), h.lines.WithGroup(name)}
}
