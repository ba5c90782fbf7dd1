package usage

// span says how a report reads the time from from to to, in Unix seconds. It takes the days' sums from daysFrom to
// daysTo, and corrects them by the calls between each of these and its end of the period. Those calls are added
// where the days fall short, and taken away where the days reach too far.
type span struct{ from, daysFrom, daysTo, to int64 }

// spanOf reads as few hours of calls as it can. The ledger has none before oldest or after newest.
func spanOf(from, to, oldest, newest int64) span {
	midnightFor := func(end int64) int64 {
		switch {
		case end <= oldest:
			return midnightBefore(oldest)
		case end > newest:
			return midnightBefore(newest) + secondsPerDay
		default:
			return midnightBefore(end + secondsPerDay/2)
		}
	}
	s := span{from, midnightFor(from), midnightFor(to), to}
	if s.daysFrom == s.daysTo {
		s.daysFrom, s.daysTo = from, from
	}
	return s
}

func midnightBefore(at int64) int64 { return at - (at%secondsPerDay+secondsPerDay)%secondsPerDay }

func (s span) days() []day {
	days := []day{}
	for at := s.daysFrom; at < s.daysTo; at += secondsPerDay {
		days = append(days, day(at/secondsPerDay))
	}
	return days
}
