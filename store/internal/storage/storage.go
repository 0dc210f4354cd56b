// Package storage says what a place that keeps a log must do. There are two
// such places: a file, in package disk, and [Memory].
//
// Neither knows the rules of a log. They keep the blocks, index runs and tree
// nodes that they are given, and say when those come back damaged.
package storage

import (
	"errors"
	"fmt"

	"github.com/scorebook/scorebook/store/internal/block"
	"github.com/scorebook/scorebook/store/internal/index"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// Package store exports these errors, and explains them.
var (
	ErrLocked   = errors.New("the store is in use by another process")
	ErrClosed   = errors.New("the book is closed")
	ErrNotStore = errors.New("not a Scorebook store")
)

// A Log is where a log is kept.
type Log interface {
	// Read returns a reader. A goroutine must close its reader before it writes.
	Read() (Reader, error)
	// Write keeps a segment, all or none. It does not hold on to the blocks.
	Write(*Segment) error
	// Discard removes the log, if opening it is what created it. Close must follow.
	Discard()
	Close() error
}

// A Reader sees the log as it was at one moment. It is for one goroutine, and
// what it returns is good only until it is closed.
type Reader interface {
	Head() (Head, error)
	// Block returns the block that holds position, and where the next one begins.
	// Its header has been checked, and so has its body if it has any of the given
	// kinds. A block whose body is damaged is returned with the error.
	Block(position int64, kinds block.Kinds) (b block.Block, next int64, err error)
	// Runs returns the index's runs, which cover at least the first size records.
	Runs(size int64) ([]index.Run, error)
	// Node returns a stored node of the Merkle tree.
	Node(proof.Node) (hash record.Hash, found bool)
	// CheckLength catches a file that was cut short.
	CheckLength() error
	Close()
}

// A Head says how much of the log is published. Blocks past it are the
// leftovers of a write that never finished.
type Head struct {
	record.Prefix
	Recorded int64 // when the last write was, in Unix microseconds
}

// A Segment is what a write adds to a log. Any of its parts may be empty.
type Segment struct {
	Blocks []block.Block // which replace any that are stored from the first one's position on
	Runs   []index.Run   // likewise
	Nodes  map[proof.Node]record.Hash
	Head   *Head // nil while the write goes on
}

// Damage says that stored bytes are not as they were written.
type Damage struct {
	Position int64 // of the first record concerned
	Detail   string
}

// Damaged returns the [Damage] at position.
func Damaged(position int64, format string, args ...any) error {
	return Damage{position, fmt.Sprintf(format, args...)}
}

func (d Damage) Error() string { return d.Detail }
