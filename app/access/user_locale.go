package access

import (
	"cmp"
	"time"

	"github.com/chatkeep/chatkeep/app/problem"
)

// The web app notes its browser's time zone and language on the account, so that they also hold in a messenger.

// TimeZone is a name such as Europe/Berlin, or empty if it is not known.
func (u *User) TimeZone() string { return u.GetString("timeZone") }

// Location is the user's time zone, or the server's if theirs is not known.
func (u *User) Location() *time.Location {
	zone, err := time.LoadLocation(u.TimeZone())
	if err != nil || u.TimeZone() == "" {
		return time.Local
	}
	return zone
}

// LanguageTag is the language that the user has chosen, or else their browser's. It is empty if neither is known.
func (u *User) LanguageTag() string {
	return cmp.Or(u.Language(), u.GetString("browserLanguage"))
}

// CheckTimeZone refuses a new time zone that the server does not know.
func CheckTimeZone(user *User) error {
	if user.TimeZone() == user.Stored().TimeZone() {
		return nil
	}
	if _, err := time.LoadLocation(user.TimeZone()); err != nil {
		return problem.Invalid("timeZone", "the time zone must be a name such as Europe/Berlin")
	}
	return nil
}
