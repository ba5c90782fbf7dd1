package api

// addToolCallRoutes gets the root, and two groups under /api/chat.
func (h *handlers) addToolCallRoutes(guests, signedIn, admins *routeGroup) {}
