package webui

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"strings"

	"github.com/chatkeep/chatkeep/app/importer/format"
)

// Knowledge is a named collection of files.
type Knowledge struct {
	ID, Author, Name string
	Files            []string
	Audience         Audience
}

func (s *Source) readKnowledge(ctx context.Context, team *Team) error {
	files := map[string][]string{}
	err := s.each(ctx, "knowledge_file", "knowledge_id file_id", func(r row) {
		files[r.text("knowledge_id")] = append(files[r.text("knowledge_id")], r.text("file_id"))
	})
	if err != nil {
		return err
	}
	return s.each(ctx, "knowledge", "id user_id name data access_control", func(r row) {
		k := Knowledge{ID: r.text("id"), Author: r.text("user_id"), Name: r.text("name"), Files: files[r.text("id")]}
		if !s.has("knowledge_file") {
			k.Files = keptList(r.json("data").Get("file_ids"))
		}
		k.Audience = s.sharedWith(team, "knowledge", r).With(k.Author)
		team.Knowledge = append(team.Knowledge, k)
	})
}

// Upload is a file that someone uploaded. Its Open is nil if the uploads folder does not hold it.
type Upload struct {
	format.File
	ID, Owner string
}

// CountUploads counts the files that the database lists.
func (s *Source) CountUploads(ctx context.Context) (int, error) { return s.count(ctx, "file") }

// Upload returns the file with this id, or nil if the database has none.
func (s *Source) Upload(ctx context.Context, id string) (*Upload, error) {
	r, err := s.find(ctx, "file", "id user_id filename path", id)
	if r == nil {
		return nil, err
	}
	upload := &Upload{ID: r.text("id"), Owner: r.text("user_id")}
	upload.Name = cmp.Or(lastName(r.text("filename")), "file")

	// The path is of another machine or of a bucket, and could name anything. Only its end is used.
	stored := cmp.Or(lastName(r.text("path")), lastName(id+"_"+upload.Name))
	if s.uploads == nil {
		return upload, nil
	}
	if info, err := fs.Stat(s.uploads, stored); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		upload.Size = info.Size()
		upload.Open = func() (io.ReadCloser, error) { return s.uploads.Open(stored) }
	}
	return upload, nil
}

// ExtractedText returns what Open WebUI read in a document, as a text file. Its Open is nil if there is none.
func (s *Source) ExtractedText(ctx context.Context, upload *Upload) (format.File, error) {
	r, err := s.find(ctx, "file", "data", upload.ID)
	if text := r.json("data").Get("content").Str; strings.TrimSpace(text) != "" {
		return format.ExtractedFile(upload.Name, text), nil
	}
	return format.File{Name: upload.Name}, err
}

// lastName is the end of a path, on Unix or on Windows.
func lastName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }
