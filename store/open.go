//go:build !wasm

package store

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/scorebook/scorebook/store/internal/disk"
)

// Open opens the store at path, and creates it if there is no file. It fails
// with [ErrLocked], [ErrNotStore], [ErrDamaged] or [record.ErrNewerVersion].
func Open(path string, opts ...Option) (*Book, error) {
	return open(path, newOptions(opts))
}

// OpenTemp returns an empty book that is deleted when it is closed.
func OpenTemp(opts ...Option) (*Book, error) {
	dir, err := os.MkdirTemp("", "scorebook-")
	if err != nil {
		return nil, fmt.Errorf("make a temporary store: %w", err)
	}
	o := newOptions(opts)
	o.temporary, o.readOnly = true, false
	book, err := open(filepath.Join(dir, "temporary.book"), o)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return book, nil
}

func open(path string, o options) (*Book, error) {
	var book *Book
	err := guard(func() error {
		file, err := disk.Open(path, disk.Options{ReadOnly: o.readOnly, Temporary: o.temporary, Timeout: o.timeout, Mode: o.mode})
		if err != nil {
			return asProblem(FileDamaged, err)
		}
		book, err = bookOn(file, o)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	book.path = path
	return book, nil
}

// Read opens the file at path for reading, whether it is a store or an export.
// An export is checked and held in memory, as by [ReadExport].
func Read(ctx context.Context, path string, opts ...Option) (*Book, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := bufio.NewReader(file)
	if !IsExport(content) {
		return Open(path, slices.Concat(opts, []Option{ReadOnly()})...)
	}
	book, err := ReadExport(ctx, content, opts...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	book.path = path
	return book, nil
}

// OnDemand returns a lender that opens the store at path for each use, one use
// at a time, and leaves it to other processes in between.
func OnDemand(path string, opts ...Option) Lender {
	return &onDemand{path: path, options: newOptions(opts)}
}

type onDemand struct {
	turn    sync.Mutex
	path    string
	options options
}

func (d *onDemand) Borrow(use func(*Book) error) (err error) {
	d.turn.Lock()
	defer d.turn.Unlock()
	book, err := open(d.path, d.options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	return use(book)
}
