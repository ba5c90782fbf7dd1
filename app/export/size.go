package export

// MemoryToWrite estimates the memory that Write takes.
func (c *Chat) MemoryToWrite() int64 { return c.outline.MemoryToWrite() }
