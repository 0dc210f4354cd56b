package review

import (
	"bufio"
	"context"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/scorebook/scorebook/store"
)

// A File is one of those that the reviewer has dropped or chosen.
type File struct {
	Path    string // with slashes, and with the name of the folder that was dropped
	Size    int64
	Content io.ReaderAt
}

// open returns a reader that asks the browser for large pieces, and reports how far it has come.
func (f File) open(ctx context.Context) *bufio.Reader {
	const piece = 128 << 10
	return bufio.NewReaderSize(progressReader{ctx, io.NewSectionReader(f.Content, 0, f.Size), "reading " + path.Base(f.Path)}, piece)
}

type progressReader struct {
	ctx  context.Context
	from *io.SectionReader
	task string
}

func (r progressReader) Read(into []byte) (int, error) {
	done, _ := r.from.Seek(0, io.SeekCurrent) // It cannot fail.
	store.Progress{Task: r.task, Done: done, Total: r.from.Size()}.Report(r.ctx)
	return r.from.Read(into)
}

// A dropped folder is an [fs.FS] that reads a file only when it is asked to.
type dropped struct {
	ctx   context.Context
	name  string          // empty if the files were chosen one by one
	files map[string]File // by their paths within the folder
	tree  fstest.MapFS    // the same paths with no content, from which it makes the directories
}

func folderOf(ctx context.Context, files []File) dropped {
	d := dropped{ctx: ctx, files: map[string]File{}, tree: fstest.MapFS{}}
	top, _, _ := strings.Cut(files[0].Path, "/")
	if !slices.ContainsFunc(files, func(f File) bool { return !strings.HasPrefix(f.Path, top+"/") }) {
		d.name = top
	}
	for _, f := range files {
		within := strings.TrimPrefix(f.Path, d.name+"/")
		d.files[within], d.tree[within] = f, &fstest.MapFile{}
	}
	return d
}

// Open implements [fs.FS].
func (d dropped) Open(name string) (fs.File, error) {
	entry, err := d.tree.Open(name)
	file, isFile := d.files[name]
	if err != nil || !isFile {
		return entry, err
	}
	info, err := entry.Stat()
	return openFile{file.open(d.ctx), fileInfo{info, file.Size}}, err
}

type openFile struct {
	io.Reader
	info fs.FileInfo
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (openFile) Close() error                 { return nil }

type fileInfo struct {
	fs.FileInfo
	size int64
}

func (i fileInfo) Size() int64 { return i.size }
