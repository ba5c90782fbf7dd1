package review

import (
	"cmp"
	"maps"
	"slices"
	"time"
	_ "time/tzdata" // the container image has no time zones of its own

	"github.com/pocketbase/dbx"
)

const day = 24 * time.Hour

// Day counts a channel's chats on one day of the period, of which the first is 0.
type Day struct {
	Day     int    `json:"day"`
	Channel string `json:"channel"`
	Chats   int    `json:"chats"`
}

// StartOfDay is the first moment of a date in a zone, even where the clocks skip its midnight.
func StartOfDay(date time.Time, zone *time.Location) time.Time {
	start := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	if start.Day() != date.Day() {
		_, start = start.ZoneBounds()
	}
	return start
}

// days counts chats by the calendar of a zone or, with none, by 24 hours from the period's start.
func (r reader) days(from time.Time, zone *time.Location) ([]Day, error) {
	step := day
	if zone == nil {
		sinceMidnight := from.Sub(from.Truncate(day))
		zone = time.FixedZone("", -int(sinceMidnight.Seconds()))
	} else {
		// SQLite knows no zones, but in all of them a day begins on a quarter of an hour.
		step = 15 * time.Minute
		from = from.Truncate(step)
	}
	var steps []struct {
		Start   int64
		Channel string
		Chats   int
	}
	err := r.query(`
		SELECT {:from} + (unixepoch(lastActivity) - {:from}) / {:step} * {:step} AS start, channel, count(*) AS chats
		FROM chats GROUP BY 1, 2`, dbx.Params{"from": from.Unix(), "step": int(step.Seconds())}).All(&steps)

	counts := map[Day]int{}
	for _, s := range steps {
		index := dateOf(time.Unix(s.Start, 0), zone).Sub(dateOf(from, zone)) / day
		counts[Day{Day: int(index), Channel: s.Channel}] += s.Chats
	}
	days := slices.AppendSeq([]Day{}, maps.Keys(counts))
	for i := range days {
		days[i].Chats = counts[days[i]]
	}
	slices.SortFunc(days, func(a, b Day) int { return cmp.Or(a.Day-b.Day, cmp.Compare(a.Channel, b.Channel)) })
	return days, err
}

// dateOf is a moment's date in a zone, as a midnight in UTC, where all days are equally long.
func dateOf(moment time.Time, zone *time.Location) time.Time {
	year, month, date := moment.In(zone).Date()
	return time.Date(year, month, date, 0, 0, 0, 0, time.UTC)
}
