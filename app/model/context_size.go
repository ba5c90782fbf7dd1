package model

import "context"

// ContextSize implements Model.
func (e *endpoint) ContextSize(context.Context, Request) int { return 0 }
