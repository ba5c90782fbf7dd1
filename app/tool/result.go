package tool

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
)

// The limits on a Result. What is past the first two is kept, as a file.
const (
	// MaxResultText is in bytes, and includes the notes about what was moved to files.
	MaxResultText = 100_000
	// MaxResultFiles counts images too.
	MaxResultFiles = 20
	// MaxResultBytes is the most that is read of an MCP server's answer, and so the largest file.
	MaxResultBytes = 32 << 20
)

const roomForNotes = 500

// fitResult brings a result within the limits, and says in its text what it has moved.
func fitResult(result Result) Result {
	result.Text = strings.ToValidUTF8(result.Text, "\uFFFD")
	if whole := result.Text; len(whole) > MaxResultText-roomForNotes {
		const note = "\n\n[The result has %d bytes, of which these are the first %d. " +
			"The user has all of it, in the file result.txt.]"
		start := strings.ToValidUTF8(whole[:MaxResultText-roomForNotes], "")
		result.Text = start + fmt.Sprintf(note, len(whole), len(start))
		result.Files = append([]File{{"result.txt", "text/plain", []byte(whole)}}, result.Files...)
	}
	if len(result.Files) > MaxResultFiles {
		const note = "\n\n[A result holds at most %d files. The user has the last %d in more-files.zip.]"
		const kept = MaxResultFiles - 1
		rest := result.Files[kept:]
		result.Text += fmt.Sprintf(note, MaxResultFiles, len(rest))
		result.Files = append(result.Files[:kept:kept], File{"more-files.zip", "application/zip", zipOf(rest)})
	}
	return result
}

// zipOf writes to memory, which cannot fail.
func zipOf(files []File) []byte {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for i, file := range files {
		entry, _ := archive.CreateHeader(&zip.FileHeader{Name: fmt.Sprintf("%d-%s", i+1, file.Name)})
		_, _ = entry.Write(file.Data)
	}
	_ = archive.Close()
	return buffer.Bytes()
}
