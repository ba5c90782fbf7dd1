package export

// BytesHeld estimates how much of the chat is in memory at once while it is written.
func (c *Chat) BytesHeld() int64 { return c.outline.BytesHeld() }
