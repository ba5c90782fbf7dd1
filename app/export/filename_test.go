package export

import (
	"strings"
	"testing"
)

func TestFileNamesAreKeptAsFarAsIsSafe(t *testing.T) {
	folder := folderNames{}
	for _, c := range [][2]string{
		{"照片 (1).png", "照片 (1).png"},
		{"照片 (1).PNG", "照片 (1) (2).PNG"},
		{"é.txt", "é.txt"},
		{"e\u0301.txt", "e\u0301 (2).txt"},
		{".env", ".env"},
		{`../..\C:x.txt`, ".._.._C_x.txt"},
		{"..", "file"},
		{"", "file (2)"},
		{"NUL.tar.gz", "_NUL.tar.gz"},
		{"a\n\u202egnp.exe. ", "a__gnp.exe"},
		{strings.Repeat("照", 100) + ".png", strings.Repeat("照", 66) + ".png"},
	} {
		if got := folder.add(c[0]); got != c[1] {
			t.Errorf("%q becomes %q, want %q", c[0], got, c[1])
		}
	}
}
