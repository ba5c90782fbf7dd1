package extract

import (
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

// The numbers of Excel's built-in formats.
const (
	generalFormat  = 0
	dateFormat     = 14
	timeFormat     = 21
	dateTimeFormat = 22
	// noFormat is none of them, so that a number comes as it is stored.
	noFormat = -1
)

var (
	// colourOrPadding matches the parts of a format that leave no trace in text.
	colourOrPadding = regexp.MustCompile(`\[[A-Za-z]+\d*\]|_.`)
	// spacedThousands matches groups of digits whose spaces excelize would put in the wrong places.
	spacedThousands = regexp.MustCompile(`(#+\\?\p{Zs})+##0`)
	// generalWithUnit matches the start of a format such as General "kg", whose unit excelize would drop.
	generalWithUnit = regexp.MustCompile(`^General([\\ "])`)
)

// mendFormats replaces the number formats that would give a wrong value, in excelize or without their colour.
func mendFormats(book *excelize.File) {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return
	}
	custom := map[int]string{}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			code := spacedThousands.ReplaceAllString(format.FormatCode, "#,##0")
			format.FormatCode = withMinusSign(generalWithUnit.ReplaceAllString(code, "0.##########$1"))
			custom[format.NumFmtID] = format.FormatCode
		}
	}
	for i := range book.Styles.CellXfs.Xf {
		style := &book.Styles.CellXfs.Xf[i]
		id := generalFormat
		if style.NumFmtID != nil {
			id = *style.NumFmtID
		}
		style.NumFmtID = new(mendedFormat(id, custom[id]))
	}
}

// mendedFormat is given the format's code, unless that is built in.
func mendedFormat(id int, code string) int {
	hasCondition := strings.Contains(code, "[<") || strings.Contains(code, "[>") || strings.Contains(code, "[=")
	switch {
	// excelize applies the first section whatever its condition, and rounds General to ten digits.
	case hasCondition, strings.EqualFold(code, "General"), code == "" && id == generalFormat:
		return noFormat
	case code != "":
		return id
	}
	// These are East Asia's, and a file does not say whose. Some are a date in Japan and a time in China.
	switch id {
	case 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58:
		return dateFormat
	case 32, 33:
		return timeFormat
	case 34, 35, 52, 53, 55, 56:
		return dateTimeFormat
	}
	return id
}

// withMinusSign mends a format such as 0.00;[Red]0.00, in which only its colour shows a number to be negative.
func withMinusSign(code string) string {
	sections := strings.Split(code, ";")
	bare := func(i int) string { return strings.TrimSpace(colourOrPadding.ReplaceAllString(sections[i], "")) }
	if len(sections) < 2 || !strings.ContainsAny(bare(1), "0#") {
		return code
	}
	shared := bare(0) + "0#?,."
	isOwnSign := func(r rune) bool { return !strings.ContainsRune(shared, r) }
	if !strings.ContainsFunc(bare(1), isOwnSign) {
		sections[1] = "-" + sections[1]
	}
	return strings.Join(sections, ";")
}
