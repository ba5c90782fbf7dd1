package harness

// Guest returns a client that is not signed in.
func (s *Server) Guest() *Client { return &Client{t: s.t, url: s.URL} }

// Member creates a user and signs them in. Each call makes another.
func (s *Server) Member() *Client {
	s.t.Helper()
	return s.newUser("member")
}

// Admin creates an admin and signs them in. Each call makes another.
func (s *Server) Admin() *Client {
	s.t.Helper()
	return s.newUser("admin")
}

// Owner returns the user that the owner variables made.
func (s *Server) Owner() *Client {
	s.t.Helper()
	if s.owner == nil {
		s.owner = s.SignIn("users", OwnerEmail)
	}
	return s.owner
}

// Superuser returns the client of PocketBase's admin UI.
func (s *Server) Superuser() *Client {
	s.t.Helper()
	if s.superuser == nil {
		s.superuser = s.SignIn("_superusers", OwnerEmail)
	}
	return s.superuser
}

// SignIn signs in to an auth collection with Password.
func (s *Server) SignIn(collection, email string) *Client {
	s.t.Helper()
	return s.signIn(collection, email, Password)
}

// SignInWith signs in a user who has a password of their own.
func (s *Server) SignInWith(email, password string) *Client {
	s.t.Helper()
	return s.signIn("users", email, password)
}

func (s *Server) signIn(collection, email, password string) *Client {
	s.t.Helper()
	login := Fields{"identity": email, "password": password}
	auth := s.Guest().Post("/api/collections/"+collection+"/auth-with-password", login).OK()
	return &Client{ID: auth.Str("record.id"), Email: email, Token: auth.Str("token"), t: s.t, url: s.URL}
}

func (s *Server) newUser(role string) *Client {
	s.t.Helper()
	email := role + "-" + NewID() + "@example.com"
	s.Owner().Create("users", Fields{"email": email, "role": role, "password": Password, "passwordConfirm": Password}).OK()
	return s.SignIn("users", email)
}
