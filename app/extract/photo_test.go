package extract

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"slices"
	"testing"

	"github.com/disintegration/imaging"
)

// photoWith returns a black photo of 2,400 by 80 pixels, with a white corner at the start of its first row.
func photoWith(t *testing.T, orientation byte) *bytes.Reader {
	pixels := imaging.Paste(imaging.New(2400, 80, color.Black), imaging.New(40, 40, color.White), image.Point{})
	encoded, err := encodeJPEG(pixels)
	if err != nil {
		t.Fatal(err)
	}
	exif := "\xFF\xE1\x00\x22Exif\x00\x00MM\x00\x2A\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00"
	return bytes.NewReader(slices.Concat(encoded[:2], []byte(exif), []byte{orientation}, make([]byte, 6), encoded[2:]))
}

func TestUpright(t *testing.T) {
	reader := newTestReader(t)
	for orientation, want := range map[byte]struct{ right, bottom bool }{
		1: {false, false}, 2: {true, false}, 3: {true, true}, 4: {false, true},
		5: {false, false}, 6: {true, false}, 7: {true, true}, 8: {false, true},
	} {
		photo := photoWith(t, orientation)
		if IsTurned(photo) != (orientation > 1) {
			t.Errorf("IsTurned is wrong for %d", orientation)
		}
		encoded, err := reader.Upright(t.Context(), photo)
		if err != nil {
			t.Fatal(err)
		}
		upright, err := jpeg.Decode(bytes.NewReader(encoded))
		if err != nil {
			t.Fatal(err)
		}
		size := upright.Bounds().Size()
		corner := image.Pt(5, 5)
		if want.right {
			corner.X = size.X - 5
		}
		if want.bottom {
			corner.Y = size.Y - 5
		}
		red, _, _, _ := upright.At(corner.X, corner.Y).RGBA()
		if red < 0xF000 || max(size.X, size.Y) != photoSize || (size.Y > size.X) != (orientation > 4) {
			t.Errorf("orientation %d gives %v, with %x in the corner", orientation, size, red)
		}
		if IsTurned(bytes.NewReader(encoded)) {
			t.Errorf("orientation %d would be turned twice", orientation)
		}
	}
	_, err := reader.Upright(t.Context(), bytes.NewReader([]byte("\xFF\xD8\xFF")))
	wantRefusal(t, err, Damaged, "damaged")
}

func TestTheSearchForATurnDoesNotWalkALargePhoto(t *testing.T) {
	chunk := append([]byte("\x00\x00\x20\x00IDAT"), make([]byte, 8<<10+4)...)
	for name, content := range map[string][]byte{
		"pixels in many chunks": bytes.Repeat(chunk, 1000),
		"zeros":                 make([]byte, 8<<20),
	} {
		const plenty = 1 << 30
		counted := &limitedSeeker{bytes.NewReader(append([]byte("\x89PNG\r\n\x1a\n"), content...)), plenty}
		if turned := IsTurned(counted); turned || plenty-counted.left > 2*maxSeeks {
			t.Errorf("%s: turned is %v after %d seeks", name, turned, plenty-counted.left)
		}
	}
}
