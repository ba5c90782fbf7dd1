package telegram

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"

	"github.com/chatkeep/chatkeep/app/bots"
)

// ThreadStart has nothing to fetch: a message brings the one that it answers.
func (*messenger) ThreadStart(context.Context, bots.Place) (bots.Message, error) {
	return bots.Message{}, nil
}

func (m *messenger) Download(ctx context.Context, file bots.File) (io.ReadCloser, error) {
	var found struct {
		Path string `json:"file_path"`
	}
	if err := m.call(ctx, "getFile", object{"file_id": file.ID}, &found); err != nil {
		return nil, err
	}
	path := url.URL{Path: found.Path}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, m.fileBase+path.EscapedPath(), nil)
	if err != nil {
		return nil, err
	}
	response, err := m.transfer.Do(request)
	if err != nil {
		return nil, fmt.Errorf("download a file: %w", err)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	_ = response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return nil, &bots.RefusedError{Reason: "Telegram does not give it out"}
	}
	return nil, fmt.Errorf("a download gave %s", response.Status)
}

// PostPicture sends a picture as a file if Telegram refuses its size or shape for a photo.
func (m *messenger) PostPicture(ctx context.Context, place bots.Place, picture bots.Picture) error {
	err := m.upload(ctx, "sendPhoto", "photo", place, picture)
	if _, refused := errors.AsType[*bots.RefusedError](err); refused {
		return m.upload(ctx, "sendDocument", "document", place, picture)
	}
	return err
}

func (m *messenger) upload(ctx context.Context, method, field string, place bots.Place, picture bots.Picture) error {
	// Writes to a buffer cannot fail.
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name, value := range withPlace(place, object{}) {
		_ = form.WriteField(name, fmt.Sprint(value))
	}
	file, _ := form.CreateFormFile(field, picture.Name)
	_, _ = file.Write(picture.Data)
	_ = form.Close()

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.base+method, &body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", form.FormDataContentType())
	return do(m.transfer, method, request, nil)
}
