package app

// toolParts are the parts that offer and run tools.
type toolParts struct{}

// buildTools runs after the chats, the gateway and the documents are built, and before the runner is.
func (a *App) buildTools() {}

// startTools runs before the runner takes up unfinished tasks.
func (a *App) startTools() error { return nil }
