// Package proof holds the evidence that a log can give about itself: its
// Merkle tree, checkpoints, and proofs that can be checked without the log. It
// does no I/O.
//
// The tree is that of RFC 6962. A checkpoint says what the log held, not when:
// it is evidence only once someone else keeps it or time-stamps it.
package proof

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"math/bits"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/scorebook/scorebook/store/record"
)

// Leaf returns the hash of a log entry: of the record's ID, then the time at
// which it was recorded as big-endian Unix microseconds.
func Leaf(id record.ID, recorded time.Time) record.Hash {
	var data [1 + len(id) + 8]byte // RFC 6962 starts a leaf with a zero byte
	copy(data[1:], id[:])
	binary.BigEndian.PutUint64(data[1+len(id):], uint64(recorded.UnixMicro()))
	return sha256.Sum256(data[:])
}

func parent(left, right record.Hash) record.Hash {
	return record.Hash(tlog.NodeHash(tlog.Hash(left), tlog.Hash(right)))
}

// A Node is the root of the Index-th complete subtree of 2^Level leaves.
type Node struct {
	Level int
	Index int64
}

// A Tree computes a Merkle root as leaves arrive, keeping one hash a level.
// The zero value is the empty tree. A copy is independent of its original.
type Tree struct {
	size int64
	edge [63]record.Hash // edge[level] is set where that bit of size is
}

// Append adds the root of a complete subtree of 2^level leaves: with level 0,
// one leaf. The tree's size must be a multiple of 2^level. If completed is not
// nil, it is called with each new node above that level.
func (t *Tree) Append(level int, hash record.Hash, completed func(Node, record.Hash)) {
	before := t.size
	t.size += 1 << level
	for ; before>>level&1 == 1; level++ {
		hash = parent(t.edge[level], hash)
		if completed != nil {
			completed(Node{level + 1, before >> (level + 1)}, hash)
		}
	}
	t.edge[level] = hash
}

// Prefix returns the tree's size and root.
func (t *Tree) Prefix() record.Prefix {
	if t.size == 0 {
		return record.Prefix{Root: sha256.Sum256(nil)}
	}
	lowest := bits.TrailingZeros64(uint64(t.size))
	root := t.edge[lowest]
	for level := lowest + 1; t.size>>level != 0; level++ {
		if t.size>>level&1 == 1 {
			root = parent(t.edge[level], root)
		}
	}
	return record.Prefix{Size: t.size, Root: root}
}

// Nodes returns the hash of any complete subtree of a log.
type Nodes func(Node) (record.Hash, error)

// Tree returns the tree of the log's first size leaves, ready to grow.
func (nodes Nodes) Tree(size int64) (t Tree, err error) {
	if size < 0 {
		return t, errors.New("a tree cannot have a negative size")
	}
	t.size = size
	for level := 0; size>>level != 0 && err == nil; level++ {
		if size>>level&1 == 1 {
			t.edge[level], err = nodes(Node{level, size>>level - 1})
		}
	}
	return t, err
}

func (nodes Nodes) reader() tlog.HashReaderFunc {
	return func(indexes []int64) ([]tlog.Hash, error) {
		hashes := make([]tlog.Hash, len(indexes))
		for i, index := range indexes {
			level, n := tlog.SplitStoredHashIndex(index)
			hash, err := nodes(Node{level, n})
			if err != nil {
				return nil, err
			}
			hashes[i] = tlog.Hash(hash)
		}
		return hashes, nil
	}
}
