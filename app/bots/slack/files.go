package slack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/slack-go/slack"

	"github.com/chatkeep/chatkeep/app/bots"
)

func (m *messenger) Download(ctx context.Context, file bots.File) (io.ReadCloser, error) {
	if file.URL == "" { // an event from a channel that is shared with another company has only the id
		info, _, _, err := m.api.GetFileInfoContext(ctx, file.ID, 0, 0)
		if err != nil {
			return nil, translateError("files.info", err)
		}
		file.URL = cmp.Or(info.URLPrivateDownload, info.URLPrivate)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, file.URL, nil)
	if err != nil {
		return nil, bots.ErrForeignAddress
	}
	request.Header.Set("Authorization", "Bearer "+m.token)
	response, err := m.transfer.Do(request)
	// Slack answers a token that may not read files by sending it to the workspace's sign-in page.
	if failed, ok := errors.AsType[*url.Error](err); ok && strings.Contains(failed.URL, "redir=") {
		return nil, lacksScope("files:read")
	}
	if err != nil {
		return nil, fmt.Errorf("download a file: %w", err)
	}
	if err := checkDownload(response, file.Name); err != nil {
		_ = response.Body.Close()
		return nil, err
	}
	return response.Body, nil
}

func checkDownload(response *http.Response, name string) error {
	status := response.StatusCode
	isPage := strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") &&
		!strings.Contains(strings.ToLower(path.Ext(name)), "htm")
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusOK && isPage:
		return lacksScope("files:read")
	case status == http.StatusNotFound:
		return &bots.RefusedError{Reason: "Slack no longer has it"}
	case status != http.StatusOK:
		return fmt.Errorf("a download gave %s", response.Status)
	default:
		return nil
	}
}

// PostPicture names the file after its key, which is how Find knows it.
func (m *messenger) PostPicture(ctx context.Context, place bots.Place, picture bots.Picture) error {
	_, err := m.uploads.UploadFileContext(ctx, slack.UploadFileParameters{
		Reader: bytes.NewReader(picture.Data), FileSize: len(picture.Data),
		Filename: picture.Key + cmp.Or(path.Ext(picture.Name), ".png"), Title: picture.Name,
		Channel: place.Room, ThreadTimestamp: place.Thread,
	})
	return translateError("upload a picture", err)
}
