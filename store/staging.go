package store

import (
	"slices"
	"sync"
	"time"

	"github.com/scorebook/scorebook/store/internal/block"
	"github.com/scorebook/scorebook/store/internal/index"
	"github.com/scorebook/scorebook/store/internal/storage"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// bbolt holds a whole transaction in memory, so a large write spills its blocks
// to the file in pieces of this size. They lie past the published size, where
// readers do not look, until one last transaction moves the head.
const spillBytes = 4 << 20

// staging is what a write has added and not yet published.
type staging struct {
	base     storage.Head // the log when the write began
	recorded int64        // in Unix microseconds

	blocks []block.Block // not yet in the file; spare capacity keeps memory for reuse
	bytes  int           // in those

	index index.Indexer

	// The blocks of the last spill go into the tree while the write goes on.
	hashing sync.WaitGroup // guards the fields below
	behind  []block.Block
	tree    proof.Tree
	leaves  int64 // in the tree
	nodes   map[proof.Node]record.Hash
}

func (s *staging) add(id record.ID, slot record.Slot, data []byte) {
	n := len(s.blocks)
	if n == 0 || s.blocks[n-1].Full() || s.blocks[n-1].Recorded != s.recorded {
		s.blocks = slices.Grow(s.blocks, 1)[:n+1]
		s.blocks[n].Reset(s.index.End, s.recorded)
		n++
	}
	s.blocks[n-1].Add(id, data)
	s.bytes += len(id) + len(data)
	s.index.Add(id, slot)
}

// grow brings the tree up to date with all the blocks.
func (s *staging) grow() *proof.Tree {
	s.hashing.Wait()
	s.hash(s.blocks)
	return &s.tree
}

func (s *staging) hash(blocks []block.Block) {
	for i := range blocks {
		b := &blocks[i]
		for recorded := time.UnixMicro(b.Recorded); s.leaves < b.End(); s.leaves++ {
			s.tree.Append(0, proof.Leaf(*b.ID(s.leaves), recorded), s.keepNode)
		}
	}
}

func (s *staging) keepNode(n proof.Node, hash record.Hash) {
	if n.Level < storedLevel {
		return
	}
	if s.nodes == nil {
		s.nodes = map[proof.Node]record.Hash{}
	}
	s.nodes[n] = hash
}

// holding returns the block in memory that holds position, if there is one.
func (s *staging) holding(position int64) *block.Block {
	if s == nil {
		return nil
	}
	return block.Holding(s.blocks, position)
}

// hashBehind adds the blocks to the tree in the background. It returns the blocks of the
// previous call, which are hashed by now, so that their memory can be reused.
func (s *staging) hashBehind() (hashed []block.Block) {
	s.hashing.Wait()
	hashed, s.behind = s.behind, s.blocks
	s.hashing.Go(func() { s.hash(s.behind) })
	return hashed
}

// spill writes the blocks through keep, and forgets them.
func (s *staging) spill(keep func(*storage.Segment) error) error {
	spare := s.hashBehind()
	err := keep(&storage.Segment{Blocks: s.blocks})
	s.blocks, s.bytes = spare[:0], 0
	return err
}
