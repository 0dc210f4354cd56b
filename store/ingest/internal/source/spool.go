package source

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// maxCopy bounds what one source may put in the temporary folder.
const maxCopy = 16 << 30

var errTooLarge = errors.New("too large")

// spool makes the file a temporary copy of a stream. It stops with errTooLarge
// past limit bytes, and at once at a line that no reader would take.
func (f *File) spool(stream io.Reader, limit int64) (err error) {
	f.content, err = os.CreateTemp("", "scorebook-import-")
	if err != nil {
		return err
	}
	f.temporary = true
	buffered := bufio.NewReader(io.LimitReader(stream, limit+1))
	start, err := buffered.Peek(signatureSize)
	if err == nil || errors.Is(err, io.EOF) {
		guard := &lineGuard{ctx: f.ctx, to: f.content, unlimited: mayHaveLongLines(start)}
		f.size, err = io.Copy(guard, buffered)
	}
	if err == nil && f.size > limit {
		err = errTooLarge
	}
	if err != nil {
		f.Close()
	}
	return f.blame(err)
}

// mayHaveLongLines reports whether a file is packed or binary, or is JSON, which may be all on one line.
func mayHaveLongLines(start []byte) bool {
	first := bytes.TrimLeft(start, " \t\r\n\x00\ufeff\xff\xfe")
	return unpackerOf(start) != nil || isParquet(start) || isArrow(start) || bytes.IndexAny(first, "[{") == 0
}

// A lineGuard passes bytes on until a line is too long or its context ends.
type lineGuard struct {
	ctx       context.Context
	to        io.Writer
	unlimited bool
	lines     int
	unended   int // bytes since the last line end
}

func (g *lineGuard) Write(p []byte) (int, error) {
	if err := g.ctx.Err(); err != nil {
		return 0, err
	}
	g.lines += bytes.Count(p, []byte("\n"))
	g.unended += len(p)
	if end := bytes.LastIndexAny(p, "\r\n"); end >= 0 {
		g.unended = len(p) - end
	}
	// UTF-16 takes up to twice the bytes of the UTF-8 that the limit is on.
	if !g.unlimited && g.unended > 2*text.MaxRow {
		return 0, text.TooLong(g.lines + 1)
	}
	return g.to.Write(p)
}
