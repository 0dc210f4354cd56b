package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"
)

// Nobody reads the pipe until all is written, so a spool that made its writer wait would never return.
func TestASpoolTakesMoreThanItsMemoryWithoutWaiting(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	reader, writer := io.Pipe()
	s := newSpool(writer)
	var want bytes.Buffer
	for line := 0; want.Len() < 3*spoolMemory; line++ {
		must(fmt.Fprintf(io.MultiWriter(s, &want), "%01000d\n", line))
	}
	go func() { writer.CloseWithError(s.drain(t.Context())) }()
	if got := must(io.ReadAll(reader)); !bytes.Equal(got, want.Bytes()) {
		t.Errorf("%d bytes came out, and %d went in", len(got), want.Len())
	}
	if left := must(os.ReadDir(os.TempDir())); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestASpoolGivesUpOnAStalledReaderWhenInterrupted(t *testing.T) {
	reader, writer := io.Pipe()
	defer reader.CloseWithError(io.ErrClosedPipe)
	s := newSpool(writer)
	must(s.Write(make([]byte, 2*spoolMemory)))
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if err := s.drain(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
