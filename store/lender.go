package store

import (
	"errors"
	"sync"
)

// A Lender gives the use of a book for a short while. Calls that run for long
// take one, so that the file can be free while they wait on the network.
type Lender interface {
	// Borrow calls use with the book, which is good only until use returns.
	Borrow(use func(*Book) error) error
}

// Borrow calls use with b: an open book is its own [Lender].
func (b *Book) Borrow(use func(*Book) error) error { return use(b) }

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
