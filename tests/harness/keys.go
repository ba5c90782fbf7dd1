package harness

import (
	"maps"
	"strings"
)

// Key makes an API key for the user, and returns a client that uses it. limits may be nil.
func (c *Client) Key(limits Fields) *Client {
	c.t.Helper()
	wanted := Fields{"name": "A test's key"}
	maps.Copy(wanted, limits)
	key := c.Post("/api/chat/keys", wanted).OK()
	return &Client{ID: c.ID, Email: c.Email, Token: "Bearer " + key.Str("key"), KeyID: key.Str("id"), t: c.t, url: c.url}
}

// Secret is the client's key or token, as an SDK takes it.
func (c *Client) Secret() string { return strings.TrimPrefix(c.Token, "Bearer ") }

// Visitor returns a client for one of the key's visitors. more are further fields of the request.
func (c *Client) Visitor(externalID string, more ...Fields) *Client {
	c.t.Helper()
	wanted := Fields{"externalId": externalID}
	for _, fields := range more {
		maps.Copy(wanted, fields)
	}
	login := c.Post("/api/chat/visitors", wanted).OK()
	return &Client{ID: login.Str("record.id"), Token: login.Str("token"), KeyID: c.KeyID, t: c.t, url: c.url}
}
