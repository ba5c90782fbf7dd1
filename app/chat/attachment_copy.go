package chat

import "io"

// CopyAttachment writes a file without holding it in memory. A TextFile comes as UTF-8, or ends in ErrNotText.
func (s *Store) CopyAttachment(to io.Writer, a Attachment) error {
	file, err := s.OpenAttachment(a.Key)
	if err != nil {
		return err
	}
	defer file.Close()
	if a.Kind == TextFile {
		_, err = copyText(to, file)
	} else {
		_, err = io.Copy(to, file)
	}
	return err
}
