package extract

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

func readCSV(content []byte) (Document, error) {
	var out writer
	table := tableWriter{out: &out}
	text, assumed := decode(content)
	for cells := range csvRows(findSeparator(text)) {
		table.row(cells)
		if out.text.Len() > MaxTextSize {
			return Document{}, errTextSize
		}
	}
	table.close()
	document := out.document()
	document.AssumedEncoding = assumed
	return document, nil
}

// csvRows yields the cells of each row, in a slice that it reuses.
//
// A cell may begin with a quotation mark and not be a quoted one, as `"Heroes" by Bowie` is not. Package
// encoding/csv either refuses such a file, or takes all the rows up to the next quoted cell for one cell.
func csvRows(text, separator string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		var cells []string
		for text != "" {
			cells = cells[:0]
			for more := true; more; text, more = strings.CutPrefix(text, separator) {
				cell, rest, isQuoted := cutQuotedCell(text, separator)
				if !isQuoted {
					cell, rest = cutPlainCell(text, separator)
				}
				cells, text = append(cells, cell), rest
			}
			text = strings.TrimPrefix(text, "\n")
			if !yield(cells) {
				return
			}
		}
	}
}

func cutPlainCell(text, separator string) (cell, rest string) {
	end := 0
	for !endsCell(text[end:], separator) {
		end++
	}
	return text[:end], text[end:]
}

// cutQuotedCell takes a cell whose first quotation mark is closed at its end, and not before.
func cutQuotedCell(text, separator string) (cell, rest string, found bool) {
	padding := strings.ReplaceAll(" \t", separator, "")
	inner, opened := strings.CutPrefix(strings.TrimLeft(text, padding), `"`)
	if !opened {
		return "", "", false
	}
	for rest = inner; ; {
		var closed, doubled bool
		_, rest, closed = strings.Cut(rest, `"`)
		if !closed {
			return "", "", false
		}
		rest, doubled = strings.CutPrefix(rest, `"`)
		if !doubled {
			break
		}
	}
	cell = inner[:len(inner)-len(rest)-1]
	rest = strings.TrimLeft(rest, padding)
	return strings.ReplaceAll(cell, `""`, `"`), rest, endsCell(rest, separator)
}

func endsCell(rest, separator string) bool {
	return rest == "" || rest[0] == '\n' || strings.HasPrefix(rest, separator)
}

// findSeparator follows Excel's "sep=" line and takes it off. Without one, it chooses the separator
// that gives the most rows the same number of cells. The comma comes last, since numbers hold it too.
func findSeparator(text string) (rest, separator string) {
	stated := regexp.MustCompile(`^(?i)"?sep=([^"\n\x{FFFD}])"?[,;\t ]*\n`).FindStringSubmatch(text)
	if stated != nil {
		return text[len(stated[0]):], stated[1]
	}
	sample := text[:min(len(text), 256<<10)]
	separator = ","
	best := 0
	for _, candidate := range []string{"\t", ";", "|", ","} {
		if count := evenRows(sample, candidate); count > best {
			separator, best = candidate, count
		}
	}
	if separator == "," && isColumnOfDecimals(sample) {
		separator = ";"
	}
	return text, separator
}

var decimalWithComma = regexp.MustCompile(`^[-+\p{Sc}\p{Zs}]*\d[\d.\p{Zs}]*,\d+[^\d,]{0,5}$`)

// isColumnOfDecimals reports whether a heading without a comma has only numbers such as 1,50 below it.
func isColumnOfDecimals(sample string) bool {
	heading, rows, _ := strings.Cut(strings.TrimSpace(sample), "\n")
	for row := range strings.Lines(rows) {
		if strings.Contains(row, ",") && !decimalWithComma.MatchString(row) {
			return false
		}
	}
	return !strings.Contains(heading, ",")
}

// evenRows scores a separator: a point for each row that it splits, and one more for each of the usual width.
// A row gets another if no cell of it has a lone quotation mark, as one has that is cut inside its quotes.
func evenRows(sample, separator string) int {
	rowsByWidth := map[int]int{}
	split, even, whole := 0, 0, 0
	for cells := range csvRows(sample, separator) {
		if len(cells) == 1 {
			continue
		}
		split++
		rowsByWidth[len(cells)]++
		even = max(even, rowsByWidth[len(cells)])
		if !slices.ContainsFunc(cells, hasLoneQuote) {
			whole++
		}
	}
	return split + even + whole
}

func hasLoneQuote(cell string) bool { return strings.Count(cell, `"`)%2 == 1 }
