package extract

import (
	"strconv"
	"strings"
)

// ordinal writes the number of a list's item in the style of a sample: 1, a, A, i or I.
func ordinal(n int, style string) string {
	if n < 1 || n > 3999 {
		return strconv.Itoa(n)
	}
	switch style {
	case "a":
		return strings.Repeat(string(rune('a'+(n-1)%26)), (n-1)/26+1)
	case "i":
		return roman(n)
	case "A", "I":
		return strings.ToUpper(ordinal(n, strings.ToLower(style)))
	}
	return strconv.Itoa(n)
}

func roman(n int) string {
	values := []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
	symbols := []string{"m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"}
	var text strings.Builder
	for i, value := range values {
		text.WriteString(strings.Repeat(symbols[i], n/value))
		n %= value
	}
	return text.String()
}

const listLevels = 10

// listCounter has, for each level of a list, how many items it has had since its last start.
type listCounter [listLevels]int

// next counts an item, and starts the deeper levels afresh.
func (c *listCounter) next(level int) int {
	c[level]++
	clear(c[level+1:])
	return c[level]
}

func listLevel(n int) int { return clamp(n, 0, listLevels-1) }
