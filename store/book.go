package store

import (
	"errors"
	"runtime/debug"
	"sync/atomic"

	"github.com/scorebook/scorebook/store/internal/storage"
)

// A Book is an open store. It is safe for concurrent use.
type Book struct {
	log     storage.Log
	options options
	path    string        // of the file that it was read from, if there is one
	size    atomic.Int64  // of the log
	writing chan struct{} // holds a token while a write is under way

	checked bool // whether it is an export in memory, whose records were all checked as they were read
	refused bool // whether a write has failed; guarded by writing
}

// bookOn returns the book of a log. It closes the log if it fails.
func bookOn(log storage.Log, o options) (*Book, error) {
	b := &Book{log: log, options: o, writing: make(chan struct{}, 1)}
	err := b.read(0, func(v *view) error {
		head, err := v.head()
		b.size.Store(head.Size)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, log.Close())
	}
	return b, nil
}

// Close waits for a write that is under way, and lets go of the file. If this
// book created the file and its only writes were refused, the file is removed.
func (b *Book) Close() error {
	b.writing <- struct{}{}
	defer func() { <-b.writing }()
	if b.refused && b.size.Load() == 0 {
		b.log.Discard()
	}
	return b.log.Close()
}

// read runs f in a short transaction, on the first size records.
func (b *Book) read(size int64, f func(*view) error) error {
	return guard(func() error {
		reader, err := b.log.Read()
		if err != nil {
			return err
		}
		defer reader.Close()
		return f(&view{reader: reader, size: size})
	})
}

// keep writes a segment, and returns once it is durable.
func (b *Book) keep(s *storage.Segment) error {
	return guard(func() error { return b.log.Write(s) })
}

// guard runs f, which touches the mapped file, and turns the faults and panics
// that damaged pages cause into an error. Callers' code never runs under it.
func guard(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = problem(FileDamaged, 0, "unreadable page: %.200v", cause)
		}
	}()
	return f()
}
