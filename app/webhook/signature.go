package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/chatkeep/chatkeep/app/problem"
)

// The form of a secret, by the Standard Webhooks specification.
const (
	secretPrefix = "whsec_"
	minKeyBytes  = 24
	maxKeyBytes  = 64
)

func keyOf(secret string) ([]byte, error) {
	encoded, hasPrefix := strings.CutPrefix(secret, secretPrefix)
	key, err := base64.StdEncoding.DecodeString(encoded)
	if !hasPrefix || err != nil || len(key) < minKeyBytes || len(key) > maxKeyBytes {
		return nil, problem.Invalid("secret",
			"a secret is %s and then %d to %d random bytes in base64, such as `openssl rand -base64 32` prints",
			secretPrefix, minKeyBytes, maxKeyBytes)
	}
	return key, nil
}

// sign sets the headers of Standard Webhooks. The time is the attempt's, since receivers refuse an old one.
func sign(header http.Header, key []byte, id, body string, now time.Time) {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%s.%s.%s", id, timestamp, body)

	header.Set("Webhook-Id", id)
	header.Set("Webhook-Timestamp", timestamp)
	header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
}
