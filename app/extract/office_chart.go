package extract

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

var (
	// formatLiteral matches the parts of a number format whose letters stand for no value.
	formatLiteral = regexp.MustCompile(`\[[^\]]*\]|"[^"]*"|\\.`)
	yearOrDay     = regexp.MustCompile(`(?i)yy|\bd+\b`)
)

// chartRows gives a row for each series, under a row of the categories.
func chartRows(chart *node) [][]cell {
	from1904 := isOn(chart.child("date1904"))
	var rows [][]cell
	for i, series := range chart.all("ser") {
		// Each series of a scatter chart has places of its own.
		if places := series.child("xVal"); i == 0 || places != nil {
			rows = append(rows, chartRow("", cmp.Or(places, series.child("cat")), from1904))
		}
		values := cmp.Or(series.child("val"), series.child("yVal"))
		rows = append(rows, chartRow(series.child("tx").first("v").content(), values, from1904))
	}
	return rows
}

func chartRow(name string, data *node, from1904 bool) []cell {
	hasDates := yearOrDay.MatchString(formatLiteral.ReplaceAllString(data.first("formatCode").content(), " "))
	row := []cell{{text: name}}
	for _, point := range data.all("pt") {
		column := 1 + clamp(point.number("idx", 0), 0, 1<<14)
		row = append(row, make([]cell, max(0, column+1-len(row)))...)
		row[column].text = shortNumber(point.child("v").content())
		if hasDates {
			row[column].text = serialDate(row[column].text, from1904)
		}
	}
	return row
}

// serialDate turns Office's count of days into a date, and keeps other text.
func serialDate(text string, from1904 bool) string {
	days, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return text
	}
	date, err := excelize.ExcelDateToTime(days, from1904)
	if err != nil {
		return text
	}
	return strings.TrimSuffix(date.Format(time.DateTime), " 00:00:00")
}

// shortNumber turns the 4.4000000000000004 that Office stores into 4.4, and keeps other text.
func shortNumber(text string) string {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || len(text) < 16 {
		return text
	}
	return strconv.FormatFloat(value, 'g', 15, 64)
}
