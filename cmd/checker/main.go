//go:build js && wasm

// Checker is the program inside the checker's page. It runs in a web worker, on the files that
// worker.js gives it. The command in pack puts it in the page, and doc/checking.md says how to use that.
package main

import (
	"context"
	"runtime/debug"
	"syscall/js"
	"time"

	"github.com/scorebook/scorebook/cmd/checker/internal/review"
	"github.com/scorebook/scorebook/store"
)

func main() {
	// There is one thread, so collecting garbage takes its time from the check. It is put off while memory is plentiful.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(1 << 30)

	host := js.Global().Get("host")
	var files []review.File
	for i := range host.Get("files").Length() {
		given := host.Get("files").Index(i)
		file := given.Get("file")
		files = append(files, review.File{Path: given.Get("path").String(), Size: int64(file.Get("size").Float()), Content: blob{host, file}})
	}
	var shown time.Time
	ctx := store.WithProgress(context.Background(), func(p store.Progress) {
		if time.Since(shown) > 100*time.Millisecond {
			shown = time.Now()
			host.Call("progress", p.Task, p.Done, p.Total)
		}
	})
	html, err := review.Of(ctx, files).HTML()
	if err != nil {
		panic(err) // The page says that the check could not be finished.
	}
	host.Call("finish", html)
}

// A blob reads one of the browser's files, which it never holds whole.
type blob struct{ host, file js.Value }

// ReadAt implements [io.ReaderAt] for a range within the file.
func (b blob) ReadAt(into []byte, offset int64) (int, error) {
	read := b.host.Call("read", b.file, offset, len(into))
	if read.InstanceOf(js.Global().Get("Error")) {
		return 0, js.Error{Value: read}
	}
	return js.CopyBytesToGo(into, read), nil
}
