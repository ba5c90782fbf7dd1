package index

import (
	"slices"
	"strings"
)

// A word that nearly every passage of a library has, such as its company's name in each page's
// header, weighs next to nothing in BM25, and has the longest postings to read.
const (
	// nearlyAll is the share of a segment's passages that makes a term common there, and
	// the share of the passages whose segments must agree.
	nearlyAll = 0.9
	// minCommonSize is the fewest passages of which that says anything.
	minCommonSize = 32
)

// commonTerms are separated by spaces, which no term has.
func (s *Segment) commonTerms() string {
	if s.Size() < minCommonSize {
		return ""
	}
	var common []string
	for term, list := range s.postings {
		if float64(list.count) >= nearlyAll*float64(s.Size()) {
			common = append(common, term)
		}
	}
	slices.Sort(common)
	return strings.Join(common, " ")
}

// withoutCommon returns the words that are not common to the segments, which hold size passages.
func withoutCommon(words [][]string, segments []stored, size int) [][]string {
	return slices.DeleteFunc(slices.Clone(words), func(stems []string) bool {
		covered := 0
		for _, segment := range segments {
			for term := range strings.FieldsSeq(segment.Common) {
				if slices.Contains(stems, term) {
					covered += segment.Size
					break
				}
			}
		}
		return float64(covered) >= nearlyAll*float64(size)
	})
}
