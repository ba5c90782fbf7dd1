package model

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
)

// maxPictures bounds the pictures of one answer, each of which fits in one event.
const maxPictures = 10

var pictureTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// addPicture takes a picture as a data: address or in bare base64. One that lies at a web
// address becomes a source, since Chatkeep fetches nothing that a model names.
func (c *call) addPicture(picture string) {
	if isWebAddress(picture) {
		c.sources.addOne(Source{Title: "Picture", URL: picture})
		return
	}
	encoded := picture[strings.IndexByte(picture, ',')+1:]
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	mediaType := http.DetectContentType(data)
	isSame := func(earlier Picture) bool { return bytes.Equal(earlier.Data, data) }
	switch {
	case slices.ContainsFunc(c.result.Pictures, isSame):
	case err != nil, !slices.Contains(pictureTypes, mediaType), len(c.result.Pictures) == maxPictures:
		c.omit("pictures")
	default:
		c.result.Pictures = append(c.result.Pictures, Picture{MediaType: mediaType, Data: data})
		c.grew()
	}
}

// omit notes a kind of output that cannot be kept.
func (c *call) omit(kind string) {
	if !slices.Contains(c.result.Omitted, kind) {
		c.result.Omitted = append(c.result.Omitted, kind)
	}
	c.worked()
}
