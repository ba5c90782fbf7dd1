package harness

import (
	"net/http"
	"net/url"
)

// Records is the path of a collection's records.
func Records(collection string) string { return "/api/collections/" + collection + "/records" }

// List lists up to 1,000 records. The filter may be empty.
func (c *Client) List(collection, filter string) Response {
	c.t.Helper()
	return c.Get(Records(collection) + "?perPage=1000&filter=" + url.QueryEscape(filter))
}

// View reads a record.
func (c *Client) View(collection, id string) Response {
	c.t.Helper()
	return c.Get(Records(collection) + "/" + id)
}

// Create creates a record.
func (c *Client) Create(collection string, body any) Response {
	c.t.Helper()
	return c.Post(Records(collection), body)
}

// Update changes a record.
func (c *Client) Update(collection, id string, body any) Response {
	c.t.Helper()
	return c.Do(http.MethodPatch, Records(collection)+"/"+id, body)
}

// Delete deletes a record.
func (c *Client) Delete(collection, id string) Response {
	c.t.Helper()
	return c.Do(http.MethodDelete, Records(collection)+"/"+id, nil)
}

// Sent holds the ids that sending gives. The reply's message will have the task's id.
type Sent struct{ Message, Session, Task string }

// Send sends a message, which must succeed. An empty session starts a chat.
func (c *Client) Send(session, content string) Sent {
	c.t.Helper()
	message := c.Create("messages", Fields{"session": session, "content": content}).OK()
	return Sent{message.Str("id"), message.Str("session"), message.Str("task")}
}

// Ask sends a message and waits for its reply, which must complete.
func (c *Client) Ask(session, content string) Sent {
	c.t.Helper()
	sent := c.Send(session, content)
	if end := c.Wait(sent.Task); end.Str("status") != "completed" {
		c.t.Fatalf("the reply did not complete: %s", end.Body)
	}
	return sent
}

// Attach sends a message with a text file, which must succeed.
func (c *Client) Attach(session, content, name, text string) Response {
	c.t.Helper()
	fields := map[string]string{"session": session, "content": content}
	return c.Create("messages", Form{Fields: fields, Files: []File{{Field: "files", Name: name, Data: []byte(text)}}}).OK()
}

// Attachment downloads a message's first file, which must succeed.
func (c *Client) Attachment(message JSON) string {
	c.t.Helper()
	token := c.Post("/api/files/token", nil).OK().Str("token")
	return c.Get("/api/files/messages/" + message.Str("id") + "/" + message.Str("files.0") + "?token=" + token).OK().Body
}

// Status reads a task's status, which must succeed.
func (c *Client) Status(task string) Response {
	c.t.Helper()
	return c.Get("/api/chat/tasks/" + task + "/status").OK()
}

// Wait returns a task's status once it has ended, in whatever way, or waits for a person.
func (c *Client) Wait(task string) (status Response) {
	c.t.Helper()
	Eventually(c.t, "task "+task+" to end", func() bool {
		status = c.Get("/api/chat/tasks/" + task + "/status?wait=10").OK()
		return status.Str("status") != "queued" && status.Str("status") != "running"
	})
	return status
}

// Cancel stops a task.
func (c *Client) Cancel(task string) Response {
	c.t.Helper()
	return c.Post("/api/chat/tasks/"+task+"/cancel", nil)
}

// Transcript reads the newest 200 messages of a chat's current branch, which must succeed.
func (c *Client) Transcript(session string) Response {
	c.t.Helper()
	return c.Get("/api/chat/sessions/" + session + "/transcript?limit=200").OK()
}
