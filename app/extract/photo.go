package extract

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/jpeg"
	"io"

	"github.com/bep/imagemeta"
	"github.com/disintegration/imaging"
	"github.com/gabriel-vasile/mimetype"
	_ "golang.org/x/image/webp" // for image.Decode
)

const (
	photoSize = 2000
	maxPixels = 120_000_000
	// maxSeeks bounds the search for EXIF data, since each seek in a stored file opens it again, which for S3
	// is a request. A JPEG or a PNG has that data before its pixels, and a WebP after them, a few chunks on.
	// A PNG that breaks its standard by putting it last is taken as upright.
	maxSeeks = 32
)

// IsTurned reports whether a JPEG, PNG or WebP photo is stored on its side or mirrored, with a note in its EXIF
// data that viewers follow and models do not. It reads no pixels, and leaves the photo's position at its start.
func IsTurned(photo io.ReadSeeker) bool {
	turned := uprightTurn(&limitedSeeker{photo, maxSeeks}) != nil
	_, _ = photo.Seek(0, io.SeekStart) // a failure shows in the caller's next read
	return turned
}

type limitedSeeker struct {
	io.ReadSeeker
	left int
}

func (s *limitedSeeker) Seek(offset int64, whence int) (int64, error) {
	s.left--
	return s.ReadSeeker.Seek(offset, whence)
}

func (s *limitedSeeker) Read(p []byte) (int, error) {
	if s.left < 0 {
		return 0, io.EOF
	}
	return s.ReadSeeker.Read(p)
}

// Upright returns a photo as a JPEG with upright pixels and no EXIF data, at most 2,000 pixels long.
func (r *Reader) Upright(ctx context.Context, photo io.ReadSeeker) ([]byte, error) {
	answer, err := r.run(ctx, request{Upright: true}, photo)
	if err != nil {
		return nil, err
	}
	return answer.Images[0], nil
}

// uprightTurn returns nil for a photo that needs no turn, or does not say.
func uprightTurn(photo io.ReadSeeker) func(image.Image) *image.NRGBA {
	return map[uint16]func(image.Image) *image.NRGBA{
		2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV, 5: imaging.Transpose,
		6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
	}[orientation(photo)]
}

func orientation(photo io.ReadSeeker) (value uint16) {
	_, _ = photo.Seek(0, io.SeekStart) // after a failure, no format is found
	kind, _ := mimetype.DetectReader(photo)
	formats := map[string]imagemeta.ImageFormat{".jpg": imagemeta.JPEG, ".png": imagemeta.PNG, ".webp": imagemeta.WebP}
	imageFormat, known := formats[kind.Extension()]
	if !known {
		return 0
	}
	_, _ = photo.Seek(0, io.SeekStart)
	// With damaged metadata, whatever was read before the damage counts.
	_, _ = imagemeta.Decode(imagemeta.Options{
		R:           photo,
		ImageFormat: imageFormat,
		Sources:     imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			return tag.Tag == "Orientation" && tag.Namespace == "IFD0"
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			value, _ = tag.Value.(uint16)
			return imagemeta.ErrStopWalking
		},
	})
	return value
}

func makeUpright(content []byte) response {
	size, _, err := image.DecodeConfig(bytes.NewReader(content))
	if err == nil && int64(size.Width)*int64(size.Height) > maxPixels {
		return responseFor(refuse(OverLimit, "The photo is too large: the limit is 120 megapixels."))
	}
	photo, _, err := image.Decode(bytes.NewReader(content))
	if err != nil {
		return responseFor(errDamaged("image"))
	}
	small := imaging.Fit(photo, photoSize, photoSize, imaging.Box)
	if turn := uprightTurn(bytes.NewReader(content)); turn != nil {
		small = turn(small)
	}
	encoded, err := encodeJPEG(small)
	if err != nil {
		return responseFor(err)
	}
	return response{Images: [][]byte{encoded}}
}

// encodeJPEG puts white behind what is transparent, which a JPEG would show as black.
func encodeJPEG(picture image.Image) ([]byte, error) {
	paper := imaging.New(picture.Bounds().Dx(), picture.Bounds().Dy(), color.White)
	var encoded bytes.Buffer
	err := jpeg.Encode(&encoded, imaging.Overlay(paper, picture, image.Point{}, 1), &jpeg.Options{Quality: 85})
	return encoded.Bytes(), err
}
