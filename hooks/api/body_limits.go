package api

import (
	"cmp"
	"math"
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/bodies"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

const (
	maxActivityBytes = 8 << 20
	// A message of 2 MB takes 12 if JSON escapes every character.
	maxBodyText   = 16 << 20
	maxBodyValues = 50_000
	// defaultBatchSize is PocketBase's, which it applies only after the body has been measured.
	defaultBatchSize = 128 << 20

	// The server gives a request five minutes, in which a slow line does not carry a large file.
	requestTime       = 5 * time.Minute
	slowestUploadRate = 32 << 10 // bytes a second
	longestUpload     = 3 * time.Hour
)

var (
	guestBody    = bodies.Size{Text: 128 << 10, Values: 2000}
	userBody     = bodies.Size{Text: maxBodyText, Values: maxBodyValues}
	aiSDKBody    = bodies.Size{Text: 32 << 20, Values: 250_000} // a whole chat, with files as data URLs
	activityBody = bodies.Size{Text: maxActivityBytes, Values: 2 * maxBodyValues}
)

// bodyRule returns nil for a body that needs no check.
func bodyRule(e *core.RequestEvent) *httpx.BodyRule {
	if e.Request.ContentLength == 0 || e.HasSuperuserAuth() {
		return nil
	}
	if e.Request.Pattern == "POST /api/chat/activity" {
		// The route reads the body only for a valid agent's key, so the key stands for the caller.
		return &httpx.BodyRule{Limit: activityBody, Caller: e.Request.Header.Get("Authorization"), AlwaysJSON: true}
	}
	caller := httpx.CallerKey(e.Auth)
	if e.Auth == nil {
		return &httpx.BodyRule{Limit: guestBody, Caller: caller, ForGuests: true}
	}

	if isForOpenAI(e.Request) {
		return &httpx.BodyRule{Limit: aiSDKBody, Caller: caller, AlwaysJSON: true}
	}
	limit := userBody
	switch e.Request.Pattern {
	case "POST /api/chat/import", "POST /api/chat/move-in": // streamed, under limits of its own
		return nil
	case "POST /api/ai-sdk":
		limit = aiSDKBody
	case "POST /api/collections/{collection}/records", "PATCH /api/collections/{collection}/records/{id}":
		limit.Files = math.MaxInt64 // PocketBase has limited them by the collection's fields
		allowSlowUpload(e)
	case "POST /api/batch":
		limit.Files = cmp.Or(e.App.Settings().Batch.MaxBodySize, defaultBatchSize)
	}
	return &httpx.BodyRule{Limit: limit, Caller: caller}
}

// allowSlowUpload gives a large body time in proportion to its size.
func allowSlowUpload(e *core.RequestEvent) {
	seconds := min(e.Request.ContentLength/slowestUploadRate, int64(longestUpload.Seconds()))
	if seconds <= 0 {
		return
	}
	deadline := time.Now().Add(requestTime + time.Duration(seconds)*time.Second)
	control := http.NewResponseController(e.Response)
	// If these fail, the server's own deadlines stay.
	_ = control.SetReadDeadline(deadline)
	_ = control.SetWriteDeadline(deadline)
}
