package markup

// A budget is how much work the parser may still do. It is counted, not timed, so
// a text is shown the same way however busy the server is.
type budget struct {
	// steps are bytes scanned and nodes visited.
	steps int
	// memory is an estimate of the bytes allocated.
	memory int
}

const (
	// maxSectionMemory bounds what is held at once, since sections are parsed one after another.
	maxSectionMemory = 32 << 20
	// baseBudget lets a short text be denser than a long one.
	baseBudget = 64 << 10
)

// sectionBudget is for one section of that many bytes.
func sectionBudget(size int) budget {
	return budget{steps: baseBudget + 128*size, memory: min(baseBudget+400*size, maxSectionMemory)}
}

// documentBudget is for all sections of a text together, failed attempts included.
func documentBudget(size int) budget {
	return budget{steps: 32<<20 + 64*size, memory: 2*maxSectionMemory + 128*size}
}

func (a budget) atMost(b budget) budget {
	return budget{min(a.steps, b.steps), min(a.memory, b.memory)}
}

func (a budget) minus(b budget) budget {
	return budget{a.steps - b.steps, a.memory - b.memory}
}

func (a budget) isExceeded() bool { return a.steps < 0 || a.memory < 0 }
