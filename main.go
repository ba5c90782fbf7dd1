// Chatkeep is a self-hosted AI chat server: what was shown is saved, and what was
// started gets finished.
package main

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/config"
	"github.com/chatkeep/chatkeep/app/disk"
	"github.com/chatkeep/chatkeep/app/extract"
	"github.com/chatkeep/chatkeep/hooks"
)

//go:embed all:pb_public
var embedded embed.FS

// version is set by a release build.
var version string

func main() {
	extract.ServeIfChild()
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
	chatkeep := app.New(settings)
	if build, ok := debug.ReadBuildInfo(); ok {
		chatkeep.RootCmd.Version = cmp.Or(version, build.Main.Version)
	}
	hooks.Bind(chatkeep, webApp)
	return chatkeep.Execute()
}
