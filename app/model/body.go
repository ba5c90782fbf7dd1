package model

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
)

// inlineImage stands in a request for the string of its prefix and the image in base64.
type inlineImage struct {
	prefix string
	image  Image
}

// dataURL stands for the image as a data: address.
func dataURL(image Image) inlineImage {
	return inlineImage{"data:" + image.MediaType + ";base64,", image}
}

// A requestBody is a request's JSON without its images, which go from storage to
// the connection a piece at a time.
type requestBody struct {
	json   []byte
	images []placedImage
	open   func(key string) (io.ReadCloser, error)
}

type placedImage struct {
	Image
	offset int64 // in the JSON
}

func encodeBody(request object, open func(key string) (io.ReadCloser, error)) (*requestBody, error) {
	body := &requestBody{open: open}
	notePlace := json.MarshalToFunc(func(encoder *jsontext.Encoder, inline inlineImage) error {
		err := encoder.WriteToken(jsontext.String(inline.prefix))
		closingQuote := encoder.OutputOffset() - 1
		body.images = append(body.images, placedImage{inline.image, closingQuote})
		return err
	})
	var buffer bytes.Buffer
	err := json.MarshalWrite(&buffer, request, lenient, json.Deterministic(true), json.WithMarshalers(notePlace))
	if err != nil {
		return nil, fmt.Errorf("encode the request: %w", err)
	}
	body.json = buffer.Bytes()
	return body, nil
}

// size is known beforehand, since some servers refuse a body without a length.
func (b *requestBody) size() int64 {
	size := len(b.json)
	for _, image := range b.images {
		size += base64.StdEncoding.EncodedLen(image.Size)
	}
	return int64(size)
}

// reader starts the body from its beginning. It has the form of http.Request.GetBody.
func (b *requestBody) reader() (io.ReadCloser, error) {
	if len(b.images) == 0 {
		return io.NopCloser(bytes.NewReader(b.json)), nil
	}
	r, w := io.Pipe()
	go func() {
		defer func() {
			if cause := recover(); cause != nil { // on this goroutine it would end every reply
				w.CloseWithError(fmt.Errorf("send an image: %v", cause))
			}
		}()
		w.CloseWithError(b.write(w))
	}()
	return r, nil
}

func (b *requestBody) write(w io.Writer) error {
	var written int64
	for _, image := range b.images {
		if _, err := w.Write(b.json[written:image.offset]); err != nil {
			return err
		}
		written = image.offset
		if err := b.writeImage(w, image.Image); err != nil {
			return fmt.Errorf("send an image: %w", err)
		}
	}
	_, err := w.Write(b.json[written:])
	return err
}

func (b *requestBody) writeImage(w io.Writer, image Image) error {
	file, err := b.open(image.Key)
	if err != nil {
		return err
	}
	defer file.Close()

	// The encoder writes a kilobyte at a time, and each write would be a system call.
	buffered := bufio.NewWriterSize(w, 32<<10)
	encoder := base64.NewEncoder(base64.StdEncoding, buffered)
	_, err = io.Copy(encoder, file)
	return errors.Join(err, encoder.Close(), buffered.Flush())
}
