package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"

	"github.com/chatkeep/chatkeep/app/outbound"
)

// maxDownload is counted after any decompression.
const maxDownload = 20 << 20

type download struct {
	body        []byte
	contentType string
}

type statusError struct {
	code   int
	status string
}

func (e statusError) Error() string { return fmt.Sprintf("the server answered %.60s", e.status) }

// get returns errors that hold neither the address nor what a refused name resolved to.
func get(ctx context.Context, client *http.Client, address string, header http.Header) (download, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return download{}, errors.New("the address must be a whole one that starts with http:// or https://")
	}
	request.Header.Set("User-Agent", userAgent)
	maps.Copy(request.Header, header)

	answer, err := client.Do(request)
	if errors.Is(err, outbound.ErrNotPublic) {
		return download{}, outbound.ErrNotPublic
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return download{}, failure.Err
	}
	if err != nil {
		return download{}, err
	}
	defer answer.Body.Close()
	if answer.StatusCode >= http.StatusMultipleChoices {
		return download{}, statusError{answer.StatusCode, answer.Status}
	}
	body, err := io.ReadAll(io.LimitReader(answer.Body, maxDownload+1))
	if len(body) > maxDownload {
		return download{}, fmt.Errorf("the answer is larger than the limit of %d MB", maxDownload>>20)
	}
	return download{body, answer.Header.Get("Content-Type")}, err
}
