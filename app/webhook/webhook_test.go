package webhook

import (
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"
)

// The example that the specification's libraries test themselves with.
func TestASignatureIsTheStandardOne(t *testing.T) {
	key, err := keyOf("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
	if err != nil {
		t.Fatal(err)
	}
	header := http.Header{}
	sign(header, key, "msg_p5jXN8AQM9LWM0D4loKWxJek", `{"test": 2432232314}`, time.Unix(1614265330, 0))
	if got := header.Get("webhook-signature"); got != "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=" {
		t.Errorf("the signature is %s", got)
	}
}

func TestASecretMustBeOfTheStandardForm(t *testing.T) {
	const prefix, threeBytes = "whsec_", "AAAA"
	for secret, valid := range map[string]bool{
		prefix + strings.Repeat(threeBytes, 8):  true,
		prefix + strings.Repeat(threeBytes, 21): true,
		prefix + strings.Repeat(threeBytes, 7):  false,
		prefix + strings.Repeat(threeBytes, 22): false,
		prefix + strings.Repeat("!!!!", 8):      false,
		strings.Repeat(threeBytes, 8):           false,
		"":                                      false,
	} {
		if _, err := keyOf(secret); (err == nil) != valid {
			t.Errorf("%q: %v", secret, err)
		}
	}
}

func TestRetriesSlowDownAndEnd(t *testing.T) {
	inAnHour := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	for _, c := range []struct {
		outcome  outcome
		attempts int
		want     time.Duration // zero for no retry
	}{
		{outcome{status: 500}, 1, 2 * time.Second},
		{outcome{status: 404}, 4, 5 * time.Minute},
		{outcome{}, 10, 24 * time.Hour},
		{outcome{}, 11, 0},
		{outcome{status: 410}, 1, 0},
		{outcome{status: 429, retryAfter: "90"}, 1, 90 * time.Second},
		{outcome{status: 429, retryAfter: "1"}, 3, time.Minute},
		{outcome{status: 503, retryAfter: inAnHour}, 1, 57 * time.Minute},
		{outcome{status: 503, retryAfter: "4000000000"}, 1, 24 * time.Hour},
		{outcome{status: 503, retryAfter: "-5"}, 1, 2 * time.Second},
	} {
		got, retries := c.outcome.retryDelay(c.attempts)
		if retries != (c.want > 0) || got < c.want || got > c.want+c.want/10 {
			t.Errorf("%+v after %d attempts: %v, want %v", c.outcome, c.attempts, got, c.want)
		}
	}
}

func TestOnlyAddressesAreRefusedOnSaving(t *testing.T) {
	s := &Sender{allowed: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}}
	for host, want := range map[string]bool{
		"127.0.0.1": true, "LocalHost": true, "::1": true, "10.2.0.1": true, "10.1.0.1": false, "example.com": false,
	} {
		if got := s.isSurelyRefused(host); got != want {
			t.Errorf("%s is refused: %v", host, got)
		}
	}
}
