package markup

import (
	"bytes"
	"iter"
	"regexp"
)

// split cuts source between top-level blocks, into parts of at most size bytes or of
// one block. It looks at the lines without parsing them, so a cut can be wrong. That costs
// some formatting, but no text.
func split(source []byte, size int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, end := 0, 0
		for next := range blockEnds(source) {
			if next-start > size && end > start {
				if !yield(source[start:end:end]) {
					return
				}
				start = end
			}
			end = next
		}
		yield(source[start:])
	}
}

var itemOrHeading = regexp.MustCompile(`^([-*+]|\d{1,9}[.)]|#{1,6}) `)

// blockEnds yields the offset of each unindented line that follows a blank one outside
// a code fence, and last the source's length. A very long list is cut between items too.
func blockEnds(source []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		var fence []byte
		start, offset, afterBlank := 0, 0, false
		for line := range bytes.Lines(source) {
			isBlank := len(bytes.TrimSpace(line)) == 0
			if fence == nil && !isBlank && !hasPrefix(line, " ", "\t") {
				if afterBlank || offset-start > sectionSize/2 && itemOrHeading.Match(line) {
					if !yield(offset) {
						return
					}
					start = offset
				}
				fence = openingFence(line)
			} else if fence != nil && closesFence(line, fence) {
				fence = nil
			}
			offset, afterBlank = offset+len(line), isBlank
		}
		yield(len(source))
	}
}

// openingFence returns the marks with which the line opens a code block, or nil.
func openingFence(line []byte) []byte {
	if !hasPrefix(line, "```", "~~~") {
		return nil
	}
	language := bytes.TrimLeft(line, string(line[:1]))
	if line[0] == '`' && bytes.ContainsRune(language, '`') {
		return nil
	}
	return line[:len(line)-len(language)]
}

func closesFence(line, fence []byte) bool {
	marks := bytes.TrimSpace(line)
	isIndented := hasPrefix(line, "    ", "\t")
	return !isIndented && bytes.HasPrefix(marks, fence) && len(bytes.Trim(marks, string(fence[:1]))) == 0
}
