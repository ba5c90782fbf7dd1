package aisdk

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"mime"
	"path"
	"strconv"

	"github.com/chatkeep/chatkeep/app/chat"
)

// Resource has the fields of a file or a source, which are the same in a part and in a chunk.
type Resource struct {
	URL       string `json:"url,omitempty"`
	MediaType string `json:"mediaType,omitempty"`
	Filename  string `json:"filename,omitempty"`

	SourceID         string `json:"sourceId,omitempty"`
	Title            string `json:"title,omitempty"`
	ProviderMetadata any    `json:"providerMetadata,omitzero"`
}

// sourceParts lists a reply's sources, each with the number that cites it as its id.
func sourceParts(reply *chat.Message) (parts []Part) {
	for i, source := range reply.Sources() {
		part := Part{
			Type: "source-url", SourceID: strconv.Itoa(i + 1), URL: source.URL, Title: cmp.Or(source.Title, source.URL),
			ProviderMetadata: map[string]chat.Source{"chatkeep": source},
		}
		if source.URL == "" {
			part.Type, part.Title = "source-document", cmp.Or(source.Title, "Untitled")
			part.MediaType = mediaTypeOf(source.Title)
		}
		parts = append(parts, part)
	}
	return parts
}

func mediaTypeOf(name string) string {
	mediaType, _, _ := mime.ParseMediaType(mime.TypeByExtension(path.Ext(name)))
	return cmp.Or(mediaType, "application/octet-stream")
}

// addResources adds the pictures and the sources of a reply that has ended, unless it was deleted.
func (s *Service) addResources(t *translator, reply *chat.Message) error {
	if reply == nil {
		return nil
	}
	files, err := s.chats.Attachments(reply)
	if err != nil {
		return err
	}
	for _, file := range files {
		if file.Kind != chat.ImageFile {
			continue
		}
		url, err := s.dataURL(file)
		if err != nil {
			return fmt.Errorf("read the picture %s: %w", file.Name, err)
		}
		t.add(Chunk{Type: "file", MediaType: file.MediaType, URL: url})
	}
	for _, part := range sourceParts(reply) {
		t.add(Chunk{Type: part.Type, Resource: part.Resource})
	}
	return nil
}

func (s *Service) dataURL(file chat.Attachment) (string, error) {
	stored, err := s.chats.OpenAttachment(file.Key)
	if err != nil {
		return "", err
	}
	defer stored.Close()
	data, err := io.ReadAll(stored)
	return "data:" + file.MediaType + ";base64," + base64.StdEncoding.EncodeToString(data), err
}
