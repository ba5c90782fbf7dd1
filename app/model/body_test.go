package model

import (
	"encoding/base64"
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"
)

// keyAsImage is a storage in which each image holds its own key.
func keyAsImage(key string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(key)), nil }

func TestImagesOfAnySizeLandInTheirPlaces(t *testing.T) {
	keys := []string{"a", "bb", "ccc", strings.Repeat("large", 100_000)}
	var req Request
	for _, key := range keys {
		image := Image{MediaType: "image/png", Key: key, Size: len(key)}
		req.Messages = append(req.Messages, Message{Role: User, Text: "\"é\"\n" + key, Images: []Image{image}})
	}
	got := sent(t, Provider{API: "anthropic", OpenImage: keyAsImage}, req)
	for i, data := range got.body.Get("messages.#.content.0.source.data").Array() {
		if data.Str != base64.StdEncoding.EncodeToString([]byte(keys[i])) {
			t.Errorf("image %d is %.40s", i, data.Str)
		}
	}
	if length := got.header.Get("Content-Length"); length != strconv.Itoa(len(got.body.Raw)) {
		t.Errorf("a body of %d bytes has the length %q", len(got.body.Raw), length)
	}
}

func TestAnImageThatCannotBeReadFailsTheCall(t *testing.T) {
	req := Request{Messages: []Message{{Role: User, Images: []Image{{"image/png", "png", 3}}}}}
	for _, open := range []func(string) (io.ReadCloser, error){
		func(string) (io.ReadCloser, error) { return nil, errors.New("the disk is gone") },
		func(string) (io.ReadCloser, error) { panic("the disk is gone") },
	} {
		url, _ := serve(t, answering(200, finished))
		_, _, err := collect(t, New(Provider{URL: url, OpenImage: open}), req)
		wantFault(t, err, Broken, "the disk is gone")
	}
}
