package app

// documentParts are the parts that read and search documents.
type documentParts struct{}

// buildDocuments runs after the chats and the gateway are built, and before the tools and the runner are.
func (a *App) buildDocuments() {}

// startDocuments runs before the runner takes up unfinished tasks.
func (a *App) startDocuments() error { return nil }
