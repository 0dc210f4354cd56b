package store

import (
	"fmt"

	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// Nodes below storedLevel are computed from the log when they are needed.
const storedLevel = 8

var errOtherRoot = problem(RootMismatch, 0, "the records do not hash to the root that the store holds")

func (v *view) node(n proof.Node) (record.Hash, error) {
	first := n.Index << n.Level
	if n.Level < storedLevel {
		var subtree proof.Tree
		for position := first; position < first+1<<n.Level; position++ {
			entry, err := v.entry(position)
			if err != nil {
				return record.Hash{}, err
			}
			subtree.Append(0, proof.Leaf(entry.ID, entry.Recorded), nil)
		}
		return subtree.Prefix().Root, nil
	}
	if v.staged != nil {
		v.staged.grow()
		if hash, ok := v.staged.nodes[n]; ok {
			return hash, nil
		}
	}
	hash, ok := v.reader.Node(n)
	if !ok {
		return record.Hash{}, problem(RootMismatch, first, "a node of the Merkle tree is unreadable")
	}
	return hash, nil
}

func (v *view) prefix(size int64) (record.Prefix, error) {
	tree, err := proof.Nodes(v.node).Tree(size)
	return tree.Prefix(), err
}

// Prefix returns the snapshot's size and Merkle root, from the stored tree.
func (s Snapshot) Prefix() (record.Prefix, error) {
	return viewing(s, func(v *view) (record.Prefix, error) { return v.prefix(s.size) })
}

// ProveInclusion proves that the snapshot holds a record.
func (s Snapshot) ProveInclusion(id record.ID) (p proof.Inclusion, err error) {
	entry, err := s.Get(id)
	if err != nil {
		return p, err
	}
	r, err := entry.Record()
	if err != nil {
		return p, err
	}
	return viewing(s, func(v *view) (proof.Inclusion, error) {
		return proof.Nodes(v.node).Include(r, entry.Position, entry.Recorded, s.size)
	})
}

// ProveConsistency proves that the snapshot extends an older prefix.
func (s Snapshot) ProveConsistency(older record.Prefix) (p proof.Consistency, err error) {
	if _, err := s.Pinned(older); err != nil {
		return p, err
	}
	return viewing(s, func(v *view) (proof.Consistency, error) { return proof.Nodes(v.node).Extend(older.Size, s.size) })
}

// Pinned returns the part of the snapshot that prefix pins, or a [Problem] if
// the snapshot does not begin with it. It trusts the stored tree; see [Snapshot.Rehash].
func (s Snapshot) Pinned(prefix record.Prefix) (Snapshot, error) {
	if prefix.Size > s.size {
		return Snapshot{}, shorterThan(prefix, s.size)
	}
	pinned := s.First(prefix.Size)
	actual, err := pinned.Prefix()
	if err == nil && actual != prefix {
		err = differentFrom(prefix)
	}
	if err != nil {
		return Snapshot{}, fmt.Errorf("the log does not begin with the checkpoint: %w", err)
	}
	return pinned, nil
}

func shorterThan(prefix record.Prefix, size int64) Problem {
	return problem(CheckpointMismatch, size, "the checkpoint has %d records and the log only %d: it was cut short, or is another log", prefix.Size, size)
}

func differentFrom(prefix record.Prefix) Problem {
	return problem(CheckpointMismatch, 0, "the first %d records have another root than the checkpoint's: they were rewritten, or this is another log", prefix.Size)
}
