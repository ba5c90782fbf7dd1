package extract

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// imageSize is the long side of a rendered page, in pixels. Models scale a larger image down.
const imageSize = 1568

// pdfEngine is PDFium, compiled to WebAssembly. It sees no files, no network and no environment.
type pdfEngine struct{ pool pdfium.Pool }

// startPDFEngine keeps the compiled code in a folder, which saves each later process several seconds.
func startPDFEngine(cacheDir string) (*pdfEngine, error) {
	engine, err := startCached(cacheDir)
	if err != nil { // the disk may be full or read-only
		engine, err = startWith(nil)
	}
	if err != nil {
		return nil, fmt.Errorf("start the PDF engine: %w", err)
	}
	return engine, nil
}

func startCached(cacheDir string) (*pdfEngine, error) {
	if err := os.MkdirAll(cacheDir, 0o700); err != nil {
		return nil, err
	}
	// With the lock, one process compiles, and the others wait for its result.
	lock := flock.New(filepath.Join(cacheDir, "lock"))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	code := filepath.Join(cacheDir, "code")
	unfinished, _ := filepath.Glob(filepath.Join(code, "*", "*.tmp"))
	if len(unfinished) > 0 {
		_ = os.RemoveAll(code) // a process was killed while it wrote
	}
	cache, err := wazero.NewCompilationCacheWithDir(code)
	if err != nil {
		return nil, err
	}
	engine, err := startWith(cache)
	if err != nil {
		_ = os.RemoveAll(code) // it may have failed its checksum; the next process fills it again
	}
	return engine, err
}

// startWith interprets the engine, much more slowly, where the system forbids executable memory.
func startWith(cache wazero.CompilationCache) (*pdfEngine, error) {
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithDebugInfoEnabled(false).
		WithCompilationCache(cache)
	pool, err := webassembly.Init(webassembly.Config{
		Context:       experimental.WithCompilationWorkers(context.Background(), 2),
		MaxTotal:      1,
		RuntimeConfig: config,
		FSConfig:      wazero.NewFSConfig(), // the default mounts the whole disk
		Stdout:        io.Discard,
		Stderr:        io.Discard,
	})
	if err != nil {
		return nil, err
	}
	return &pdfEngine{pool}, nil
}

// pdfFile is an open PDF. Each has an instance of the engine to itself, so none sees what another left in memory.
type pdfFile struct {
	pdfium.Pdfium
	document references.FPDF_DOCUMENT
	pages    int
	hasForm  bool
}

func (e *pdfEngine) open(content []byte) (*pdfFile, error) {
	instance, err := e.pool.GetInstanceWithContext(context.Background())
	if err != nil {
		return nil, err
	}
	file := &pdfFile{Pdfium: instance}
	if err := file.load(content); err != nil {
		file.close()
		return nil, err
	}
	return file, nil
}

func (f *pdfFile) load(content []byte) error {
	opened, err := f.OpenDocument(&requests.OpenDocument{File: &content})
	if errors.Is(err, pdfiumerrors.ErrPassword) || errors.Is(err, pdfiumerrors.ErrSecurity) {
		return errPassword
	}
	if err != nil {
		return errDamaged(formatPDF)
	}
	f.document = opened.Document
	count, err := f.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: f.document})
	if err != nil {
		return errDamaged(formatPDF)
	}
	if count.PageCount > MaxPages {
		return errPages
	}
	f.pages = count.PageCount
	form, err := f.FPDF_GetFormType(&requests.FPDF_GetFormType{Document: f.document})
	f.hasForm = err == nil && form.FormType != enums.FPDF_FORMTYPE_NONE
	return nil
}

// close drops the instance with all its memory, which is quicker than to have it tidy up.
func (f *pdfFile) close() { _ = f.Kill() }

func (e *pdfEngine) render(content []byte, numbers []int) ([][]byte, error) {
	file, err := e.open(content)
	if err != nil {
		return nil, err
	}
	defer file.close()
	images := make([][]byte, len(numbers))
	for i, number := range numbers {
		if number < 1 || number > file.pages {
			return nil, refuse(OverLimit, "The file has no page %d.", number)
		}
		images[i], err = file.renderPage(number - 1)
		if err != nil {
			return nil, errDamaged(formatPDF)
		}
	}
	return images, nil
}

func (f *pdfFile) renderPage(index int) ([]byte, error) {
	rendered, err := f.RenderPageInPixels(&requests.RenderPageInPixels{
		Page:        requests.Page{ByIndex: &requests.PageByIndex{Document: f.document, Index: index}},
		Width:       imageSize,
		Height:      imageSize,
		RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT,
		RenderForm:  f.hasForm,
	})
	if err != nil {
		return nil, err
	}
	defer rendered.Cleanup()
	picture := rendered.Result.RenderedImage
	// PDFium does not multiply the colours by their opacity, as those of an RGBA image would be.
	if colours, isRGBA := picture.(*image.RGBA); isRGBA {
		picture = (*image.NRGBA)(colours)
	}
	return encodeJPEG(picture)
}
