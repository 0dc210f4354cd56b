package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/text/encoding"

	"github.com/scorebook/scorebook/store/ingest/internal/report"
)

// An Opener opens the files of one import, and keeps them until it is closed.
type Opener struct {
	Context  context.Context
	Encoding encoding.Encoding // of text with no byte-order mark
	Report   *report.Report

	open []*File
}

// Close closes every file that the opener has returned, but for those of [Opener.Adopt].
func (o *Opener) Close() {
	for _, f := range o.open {
		f.Close()
	}
	o.open = nil
}

// Files returns the files that are open, less folders and those of [Opener.Adopt].
func (o *Opener) Files() []*File {
	return slices.DeleteFunc(slices.Clone(o.open), func(f *File) bool { return f.Syntax == Folder })
}

func (o *Opener) newFile(name string) *File {
	return &File{Name: name, ctx: o.Context, encoding: o.Encoding}
}

// Open returns the file or the folder at a path, or else the files that it unpacks to.
func (o *Opener) Open(path string) ([]*File, error) {
	content, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := content.Stat()
	if err != nil || (!info.IsDir() && !info.Mode().IsRegular()) {
		defer content.Close()
		return o.Copy(path, content) // It is a pipe or a device.
	}
	f := o.newFile(path)
	f.content, f.size = content, info.Size()
	if info.IsDir() {
		f.Syntax = Folder
		o.open = append(o.open, f)
		return []*File{f}, nil
	}
	return o.unpack(f, 0, new(f.mostUnpacked()))
}

// Copy is [Opener.Open] for a stream, which it copies to a temporary file.
func (o *Opener) Copy(name string, stream io.Reader) ([]*File, error) {
	f := o.newFile(name)
	err := f.spool(stream, maxCopy)
	if errors.Is(err, errTooLarge) {
		return nil, f.Faultf("the input is over the limit of %d GiB for a pipe: save it to a file", maxCopy>>30)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return o.unpack(f, 0, new(f.mostUnpacked()))
}

// Adopt wraps a file that its caller has opened and will close. It does not unpack it. The file is
// returned even with an error, so that it can be hashed. Several goroutines may call Adopt at once.
func (o *Opener) Adopt(name string, content *os.File, size int64) (*File, error) {
	f := o.newFile(name)
	f.content, f.size = content, size
	return f, f.sniff()
}
