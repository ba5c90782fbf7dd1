package hooks

import "github.com/chatkeep/chatkeep/app"

func bindDocuments(_ *app.App) {}
