package api

// addToolRoutes gets the root, and two groups under /api/chat.
func (h *handlers) addToolRoutes(guests, signedIn, admins *routeGroup) {}
