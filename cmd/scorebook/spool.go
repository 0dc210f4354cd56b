package main

import (
	"context"
	"io"
	"os"
	"sync"
)

// spoolMemory is how much a spool holds before it needs a file.
const spoolMemory = 1 << 20

// A spool passes output on as fast as it is taken, and never makes its writer
// wait. What a pager or a pipe has not taken yet lies in a temporary file.
type spool struct {
	to       io.Writer
	isDirect bool   // the output is a file, which keeps nobody waiting
	held     []byte // until there is a file
	file     *os.File

	mu      sync.Mutex
	changed *sync.Cond
	size    int64 // of the file
	ended   bool
	err     error // of passing on
	passed  chan struct{}
}

func newSpool(to io.Writer) *spool {
	s := &spool{to: to, passed: make(chan struct{})}
	s.changed = sync.NewCond(&s.mu)
	if file, isFile := to.(*os.File); isFile {
		info, err := file.Stat()
		s.isDirect = err == nil && info.Mode().IsRegular()
	}
	return s
}

func (s *spool) Write(data []byte) (int, error) {
	if s.isDirect {
		return s.to.Write(data)
	}
	if s.file == nil && len(s.held)+len(data) <= spoolMemory {
		s.held = append(s.held, data...)
		return len(data), nil
	}
	if s.file == nil {
		file, err := os.CreateTemp("", "scorebook-output-")
		if err != nil {
			return 0, err
		}
		s.file = file
		go s.passOn()
	}
	n, err := s.file.Write(data)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.size += int64(n)
	s.changed.Signal()
	if s.err != nil {
		return n, s.err
	}
	return n, err
}

func (s *spool) passOn() {
	defer close(s.passed)
	var err error
	if len(s.held) > 0 {
		_, err = s.to.Write(s.held)
	}
	for from := int64(0); ; {
		s.mu.Lock()
		s.err = err
		for err == nil && from == s.size && !s.ended {
			s.changed.Wait()
		}
		size := s.size
		s.mu.Unlock()
		if err != nil || from == size {
			return
		}
		_, err = io.Copy(s.to, io.NewSectionReader(s.file, from, size-from))
		from = size
	}
}

// drain waits until all has been passed on, or ctx ends while the reader is stalled.
func (s *spool) drain(ctx context.Context) error {
	s.mu.Lock()
	s.ended = true
	s.changed.Signal()
	s.mu.Unlock()
	if s.file == nil {
		s.passOn()
		return s.err
	}
	defer os.Remove(s.file.Name())
	defer s.file.Close()
	select {
	case <-s.passed:
		return s.err
	case <-ctx.Done():
		return ctx.Err()
	}
}
