// Chatkeep is a self-hosted AI chat server: what was shown is saved, and what was
// started gets finished.
package main

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/config"
	"github.com/chatkeep/chatkeep/app/disk"
	"github.com/chatkeep/chatkeep/hooks"
)

//go:embed all:pb_public
var embedded embed.FS

// A busy server saves an eighth of its memory, for 2% more CPU, by collecting garbage
// sooner than Go would. A quiet one would then collect after every few messages, so
// its heap is padded with bytes that are never touched, and so take no memory.
const (
	gcPercent   = 65
	heapPadding = 12 << 20
)

// version is set by a release build.
var version string

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "chatkeep:", err)
		os.Exit(1)
	}
}

func run() error {
	disk.CreatePrivately()
	settings, err := config.Load(os.Environ())
	if err != nil {
		return err
	}
	webApp, err := fs.Sub(embedded, "pb_public")
	if err != nil {
		return err
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
		defer runtime.KeepAlive(make([]byte, heapPadding))
	}
	chatkeep := app.New(settings)
	if build, ok := debug.ReadBuildInfo(); ok {
		chatkeep.RootCmd.Version = cmp.Or(version, build.Main.Version)
	}
	hooks.Bind(chatkeep, webApp)
	return chatkeep.Execute()
}
