package markup

import (
	"regexp"
	"strconv"
)

var numberOrRange = regexp.MustCompile(`(\d+)(?:[-–](\d+))?`)

// CitedNumbers returns the numbers of the sources that a text may cite. It does not tell code from prose.
func CitedNumbers(markdown string) map[int]bool {
	cited := map[int]bool{}
	for _, brackets := range citation.FindAllString(markdown, -1) {
		for _, number := range NumbersIn(brackets) {
			cited[number] = true
		}
	}
	return cited
}

// FindCitations returns the start and the end, in bytes, of whatever looks like a citation.
func FindCitations(markdown string) [][]int { return citation.FindAllStringIndex(markdown, -1) }

// NumbersIn lists the numbers of one citation, such as [1, 3-5].
func NumbersIn(brackets string) (numbers []int) {
	for _, match := range numberOrRange.FindAllStringSubmatch(brackets, -1) {
		first, _ := strconv.Atoi(match[1])
		last, _ := strconv.Atoi(match[2]) // zero unless it is a range
		for number := first; number <= max(first, last); number++ {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
