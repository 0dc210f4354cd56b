package store

// A Lender lends a book for a short while. Long-running calls take a Lender instead of
// a book, so that other processes can use the file while they wait on the network.
type Lender interface {
	// Borrow calls use with the book, which is good only until use returns.
	Borrow(use func(*Book) error) error
}

// Borrow calls use with b: an open book is its own [Lender].
func (b *Book) Borrow(use func(*Book) error) error { return use(b) }
