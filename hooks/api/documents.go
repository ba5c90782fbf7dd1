package api

// addDocumentRoutes gets the root, and two groups under /api/chat.
func (h *handlers) addDocumentRoutes(guests, signedIn, admins *routeGroup) {}
