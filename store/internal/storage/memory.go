package storage

import (
	"errors"
	"math"
	"sync/atomic"

	"github.com/scorebook/scorebook/store/internal/block"
	"github.com/scorebook/scorebook/store/internal/index"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// ErrFull means that a log is too large for its [Memory].
var ErrFull = errors.New("the log is too large to hold in memory")

// EmptyHead returns the head of a log that has no records.
func EmptyHead() Head { return Head{new(proof.Tree).Prefix(), math.MinInt64} }

// A Memory holds a log with no file. It is filled by one write, which has it
// to itself. After that, any number of goroutines can read it.
type Memory struct {
	log  atomic.Pointer[Segment] // the whole log, or nil once it is closed
	room int64                   // how many more bytes of blocks it may hold
}

// NewMemory returns an empty log whose blocks may take up to limit bytes.
func NewMemory(limit int64) *Memory {
	m := &Memory{room: limit}
	m.log.Store(&Segment{Head: new(EmptyHead())})
	return m
}

// Read implements [Log].
func (m *Memory) Read() (Reader, error) {
	log := m.log.Load()
	if log == nil {
		return nil, ErrClosed
	}
	return memoryReader{log}, nil
}

// Write implements [Log].
func (m *Memory) Write(s *Segment) error {
	log := m.log.Load()
	for i := range s.Blocks {
		m.room -= int64(s.Blocks[i].Footprint())
		if m.room < 0 {
			return ErrFull
		}
		log.Blocks = append(log.Blocks, s.Blocks[i].Clone())
	}
	if s.Head != nil {
		log.Runs, log.Nodes, log.Head = s.Runs, s.Nodes, s.Head
	}
	return nil
}

// Discard has nothing to remove.
func (m *Memory) Discard() {}

// Close lets go of the log.
func (m *Memory) Close() error {
	m.log.Store(nil)
	return nil
}

// A memoryReader checks nothing, since the bytes have never left the process.
type memoryReader struct{ log *Segment }

func (r memoryReader) Head() (Head, error)             { return *r.log.Head, nil }
func (r memoryReader) Runs(int64) ([]index.Run, error) { return r.log.Runs, nil }
func (r memoryReader) CheckLength() error              { return nil }
func (r memoryReader) Close()                          {}

func (r memoryReader) Block(position int64, _ block.Kinds) (block.Block, int64, error) {
	b := block.Holding(r.log.Blocks, position)
	return *b, b.End(), nil
}

func (r memoryReader) Node(n proof.Node) (record.Hash, bool) {
	hash, found := r.log.Nodes[n]
	return hash, found
}
