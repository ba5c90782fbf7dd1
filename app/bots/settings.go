package bots

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/spf13/cast"

	"github.com/chatkeep/chatkeep/app/config"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

var tokenShapes = []struct{ service, field, pattern, reason string }{
	{"telegram", "token", `^\d+:[\w-]+$`, "a Telegram token looks like 123456:ABC-DEF; copy it whole from BotFather"},
	{"slack", "token", `^xoxb-[\w-]+$`, "the bot token starts with xoxb-; it is under OAuth & Permissions"},
	{"slack", "appToken", `^xapp-[\w-]+$`, "the app-level token starts with xapp-; it is under Basic Information"},
}

// SetSecrets takes a bot's tokens from a request's body. One that is left out stays,
// unless the bot is pointed at another server, which would be a way to read it.
func SetSecrets(bot *Bot, body records.Fields) error {
	stored := bot.Stored()
	for _, field := range Secrets {
		given := strings.TrimSpace(cast.ToString(body[field]))
		if given == "" && stored.GetString(field) != "" && baseURL(bot) != baseURL(stored) {
			return problem.Invalid(field, "enter the token again to use it with another server")
		}
		bot.Set(field, cmp.Or(given, stored.GetString(field)))
	}
	return nil
}

// PrepareBot checks a bot that is about to be saved.
func PrepareBot(bot *Bot) error {
	service := bot.Service()
	if !bot.IsNew() && service != bot.Stored().Service() {
		return problem.Invalid("service", "a bot cannot move to another service")
	}
	bot.SetURL(baseURL(bot))
	if err := config.HTTPURL.Validate(bot.URL()); err != nil {
		return problem.Invalid("url", "the URL must start with http:// or https://")
	}
	for _, shape := range tokenShapes {
		if shape.service == service && !regexp.MustCompile(shape.pattern).MatchString(bot.GetString(shape.field)) {
			return problem.Invalid(shape.field, "%s", shape.reason)
		}
	}
	return nil
}

func baseURL(bot *Bot) string {
	return strings.TrimRight(strings.TrimSpace(bot.URL()), "/")
}

func settingsOf(bot *Bot) Settings {
	return Settings{URL: baseURL(bot), Token: bot.Token(), AppToken: bot.AppToken()}
}

// redact returns an error's text without the tokens. Telegram's is part of every address.
func (s Settings) redact(err error) string {
	text := err.Error()
	// A proxy may echo the address with the colon escaped, so the secret half goes on its own.
	for _, secret := range []string{s.Token[strings.IndexByte(s.Token, ':')+1:], s.AppToken} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "…")
		}
	}
	return text
}
