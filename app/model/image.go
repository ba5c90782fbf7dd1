package model

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"io"
	"slices"

	"github.com/disintegration/imaging"
	_ "golang.org/x/image/webp" // imaging registers the other formats
	"golang.org/x/sync/semaphore"
)

const (
	// Anthropic takes 10 MB of base64 and 8,000 pixels a side, but only 2,000 in a request of over 20 images.
	anthropicImageBytes = 10_000_000 / 4 * 3
	anthropicSide       = 8000
	anthropicFewImages  = 20
	// redrawnSide is within all those limits, and about as much as models look at.
	redrawnSide = 2000
	// maxRedrawnPixels bounds the memory that decoding takes. A larger image is left for the provider to refuse.
	maxRedrawnPixels = 64 << 20
)

// redrawing lets one image be decoded at a time, since that can take hundreds of megabytes.
var redrawing = semaphore.NewWeighted(1)

// fitImages replaces, in this request alone, the images that the provider would refuse for their size or format.
func (d *draft) fitImages(ctx context.Context) error {
	if d.api != (anthropic{}) && d.api != (ollama{}) {
		return nil
	}
	images, open := d.ownImages(), d.provider.OpenImage
	redrawn := map[string][]byte{}
	for _, picture := range images {
		if !d.refusesImage(*picture, len(images)) {
			continue
		}
		if err := redrawing.Acquire(ctx, 1); err != nil {
			return err
		}
		data, err := redraw(open, picture.Key)
		redrawing.Release(1)
		if err == nil { // otherwise the provider says what is wrong with it
			key := "redrawn " + picture.Key
			redrawn[key], *picture = data, Image{MediaType: "image/jpeg", Key: key, Size: len(data)}
		}
	}
	d.provider.OpenImage = func(key string) (io.ReadCloser, error) {
		if data, ok := redrawn[key]; ok {
			return io.NopCloser(bytes.NewReader(data)), nil
		}
		return open(key)
	}
	return nil
}

// ownImages gives the draft its own copy of each image's description, to change.
func (d *draft) ownImages() (images []*Image) {
	own := func(list *[]Image) {
		*list = slices.Clone(*list)
		for i := range *list {
			images = append(images, &(*list)[i])
		}
	}
	for i := range d.turns {
		turn := &d.turns[i]
		own(&turn.Images)
		turn.ToolCalls = slices.Clone(turn.ToolCalls)
		for j := range turn.ToolCalls {
			own(&turn.ToolCalls[j].Result.Images)
		}
	}
	return images
}

func (d *draft) refusesImage(picture Image, among int) bool {
	if d.api == (ollama{}) {
		return picture.MediaType == "image/gif"
	}
	maxSide := anthropicSide
	if among > anthropicFewImages {
		maxSide = redrawnSide
	}
	size, _ := measure(d.provider.OpenImage, picture.Key) // one that cannot be read fails when it is sent
	return picture.Size > anthropicImageBytes || max(size.Width, size.Height) > maxSide
}

func measure(open func(key string) (io.ReadCloser, error), key string) (image.Config, error) {
	file, err := open(key)
	if err != nil {
		return image.Config{}, err
	}
	defer file.Close()
	size, _, err := image.DecodeConfig(file)
	return size, err
}

// redraw returns an image as a JPEG of at most redrawnSide pixels a side.
func redraw(open func(key string) (io.ReadCloser, error), key string) ([]byte, error) {
	size, err := measure(open, key)
	if err != nil {
		return nil, fmt.Errorf("measure the image: %w", err)
	}
	if size.Width*size.Height > maxRedrawnPixels {
		return nil, fmt.Errorf("an image of %d by %d pixels is too large to decode", size.Width, size.Height)
	}
	file, err := open(key)
	if err != nil {
		return nil, fmt.Errorf("open the image: %w", err)
	}
	defer file.Close()
	decoded, err := imaging.Decode(file, imaging.AutoOrientation(true))
	if err != nil {
		return nil, fmt.Errorf("decode the image: %w", err)
	}

	small := imaging.Fit(decoded, redrawnSide, redrawnSide, imaging.Linear)
	paper := imaging.New(small.Rect.Dx(), small.Rect.Dy(), color.White) // JPEG has no transparency
	opaque := imaging.Overlay(paper, small, image.Point{}, 1)
	var encoded bytes.Buffer
	err = imaging.Encode(&encoded, opaque, imaging.JPEG, imaging.JPEGQuality(85))
	return encoded.Bytes(), err
}
