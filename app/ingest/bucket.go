package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/config"
)

// The S3 client has no timeouts of its own, and one silent request would hold up every later run.
const (
	listTimeout     = 5 * time.Minute
	downloadTimeout = 30 * time.Second
	slowestDownload = 100 << 10 // bytes a second
)

// bucket is a source in S3.
type bucket struct {
	config       config.Config
	name, prefix string
	scratch      func() string // a folder for downloads
}

func (b bucket) String() string { return "s3://" + path.Join(b.name, b.prefix) }

// with calls fn with a client whose requests end after the timeout.
func (b bucket) with(ctx context.Context, timeout time.Duration, fn func(*filesystem.System) error) error {
	c := b.config
	// Amazon's certificate does not cover a host name made from a bucket's that has dots.
	pathStyle := c.S3Endpoint != "" || strings.Contains(b.name, ".")
	endpoint := cmp.Or(c.S3Endpoint, "s3."+c.S3Region+".amazonaws.com")
	client, err := filesystem.NewS3(b.name, c.S3Region, endpoint, c.S3AccessKey, c.S3Secret, pathStyle)
	if err != nil {
		return err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	client.SetContext(ctx)

	err = fn(client)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s did not finish answering within %s", endpoint, timeout.Round(time.Second))
	}
	return err
}

func (b bucket) list(ctx context.Context) (files []file, err error) {
	err = b.with(ctx, listTimeout, func(client *filesystem.System) error {
		agents := path.Join(b.prefix, "agents") + "/"
		objects, err := client.List(agents)
		for _, o := range objects {
			// A compaction can keep the size, and times are in whole seconds; the checksum tells.
			version := fmt.Sprintf("%d %d %x", o.Size, o.ModTime.UnixNano(), o.MD5)
			name := "agents/" + strings.TrimPrefix(o.Key, agents)
			files = append(files, file{path: name, size: o.Size, version: version})
		}
		return err
	})
	return files, err
}

// open downloads to disk, because a transcript is read twice, and more slowly than
// a connection would wait for.
func (b bucket) open(ctx context.Context, f file) (io.ReadSeekCloser, error) {
	if err := os.MkdirAll(b.scratch(), 0o700); err != nil {
		return nil, err
	}
	temp, err := os.CreateTemp(b.scratch(), "transcript")
	if err != nil {
		return nil, err
	}
	timeout := downloadTimeout + time.Duration(f.size/slowestDownload)*time.Second
	err = b.with(ctx, timeout, func(client *filesystem.System) error {
		// The client takes a key for part of a URL, in which ?, # and % mean something.
		object, err := client.GetReader((&url.URL{Path: path.Join(b.prefix, f.path)}).EscapedPath())
		if err != nil {
			return err
		}
		defer object.Close()
		_, err = io.Copy(temp, object)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, download{temp}.Close())
	}
	return download{temp}, nil
}

// download is a file that is removed when it is closed.
type download struct{ *os.File }

func (d download) Close() error { return errors.Join(d.File.Close(), os.Remove(d.Name())) }
