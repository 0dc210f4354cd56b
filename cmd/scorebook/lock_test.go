package main

import (
	"context"
	"io"
	"path/filepath"
	"strings"
	"testing"
)

func runOn(ctx context.Context, path string, stdin io.Reader, stdout io.Writer, args ...string) int {
	return int(run(ctx, append(args, "--store", path), stdin, stdout, io.Discard))
}

func TestNobodyHoldsTheStoreWhileWaitingOnAPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.book")
	write := func(key string) {
		if status := runOn(t.Context(), path, strings.NewReader("question,p\n"+key+",0.5\n"), io.Discard, "import", "-", "--wait", "20s"); status != 0 {
			t.Errorf("importing %s: status %d", key, status)
		}
	}
	write("first")
	ended := make(chan int)

	ctx, interrupt := context.WithCancel(t.Context())
	slowInput, feed := io.Pipe()
	defer func() { must(0, feed.Close()) }()
	go func() { ended <- runOn(ctx, path, slowInput, io.Discard, "import", "-") }()
	must(io.WriteString(feed, "question,p\n"))
	write("beside an import")
	interrupt()
	if <-ended == 0 {
		t.Error("an interrupted import succeeded")
	}

	pager, output := io.Pipe()
	go func() { ended <- runOn(t.Context(), path, nil, output, "log") }()
	must(pager.Read(make([]byte, 1)))
	write("beside a pager")
	must(0, pager.Close())
	<-ended
}
