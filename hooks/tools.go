package hooks

import "github.com/chatkeep/chatkeep/app"

func bindTools(_ *app.App) {}
