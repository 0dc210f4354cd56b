package main

import (
	"bytes"
	"context"
	"io"
	"math"
	"os"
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

	grown  chan struct{} // holds a token while the file has more to pass on
	passed chan struct{} // closed when passing on has ended
	err    error         // of passing on
}

func newSpool(to io.Writer) *spool {
	s := &spool{to: to, grown: make(chan struct{}, 1), passed: make(chan struct{})}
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
	select {
	case <-s.passed:
		return n, s.err
	case s.grown <- struct{}{}:
	default:
	}
	return n, err
}

func (s *spool) passOn() {
	defer close(s.passed)
	_, s.err = io.Copy(s.to, bytes.NewReader(s.held))
	rest := io.NewSectionReader(s.file, 0, math.MaxInt64) // After each end of the file, it goes on from there.
	for isOpen := true; isOpen && s.err == nil; {
		_, isOpen = <-s.grown
		_, s.err = io.Copy(s.to, rest)
	}
}

// drain waits until all has been passed on, or ctx ends while the reader is stalled.
func (s *spool) drain(ctx context.Context) error {
	if s.file == nil {
		_, err := io.Copy(s.to, bytes.NewReader(s.held))
		return err
	}
	close(s.grown)
	defer os.Remove(s.file.Name())
	defer s.file.Close()
	select {
	case <-s.passed:
		return s.err
	case <-ctx.Done():
		return ctx.Err()
	}
}
