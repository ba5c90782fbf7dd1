package markup

// An allowance is how much work the parser may still do. It is counted, not timed, so
// a text is shown the same way however busy the server is.
type allowance struct {
	// steps are bytes scanned and nodes visited.
	steps int
	// memory is an estimate of the bytes allocated.
	memory int
}

const (
	// maxSectionMemory bounds what is held at once, since sections are parsed one after another.
	maxSectionMemory = 32 << 20
	// smallChange lets a short text be denser than a long one.
	smallChange = 64 << 10
)

// sectionAllowance is for one section of that many bytes.
func sectionAllowance(size int) allowance {
	return allowance{steps: smallChange + 128*size, memory: min(smallChange+400*size, maxSectionMemory)}
}

// documentAllowance is for all sections of a text together, failed attempts included.
func documentAllowance(size int) allowance {
	return allowance{steps: 32<<20 + 64*size, memory: 2*maxSectionMemory + 128*size}
}

func (a allowance) atMost(b allowance) allowance {
	return allowance{min(a.steps, b.steps), min(a.memory, b.memory)}
}

func (a allowance) minus(b allowance) allowance {
	return allowance{a.steps - b.steps, a.memory - b.memory}
}

func (a allowance) isOverdrawn() bool { return a.steps < 0 || a.memory < 0 }
