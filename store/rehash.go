package store

import (
	"context"

	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// A rehashing rebuilds a Merkle tree from leaves that arrive on several cores.
// Each stretch's leaves must arrive in order.
type rehashing struct {
	nodes []record.Hash // the complete subtrees at storedLevel
	tail  []record.Hash // the leaves after them
}

func newRehashing(size int64) *rehashing {
	return &rehashing{make([]record.Hash, size>>storedLevel), make([]record.Hash, size%(1<<storedLevel))}
}

// add takes one entry. Each goroutine passes a subtree of its own.
func (r *rehashing) add(subtree *proof.Tree, e Entry) {
	leaf, node, offset := proof.Leaf(e.ID, e.Recorded), e.Position>>storedLevel, e.Position%(1<<storedLevel)
	if node == int64(len(r.nodes)) {
		r.tail[offset] = leaf
		return
	}
	subtree.Append(0, leaf, nil)
	if offset == 1<<storedLevel-1 {
		r.nodes[node] = subtree.Prefix().Root
		*subtree = proof.Tree{}
	}
}

// finish returns the whole tree's size and root, and calls visit with each
// node that a store keeps.
func (r *rehashing) finish(visit func(proof.Node, record.Hash)) record.Prefix {
	var tree proof.Tree
	for i, hash := range r.nodes {
		visit(proof.Node{Level: storedLevel, Index: int64(i)}, hash)
		tree.Append(storedLevel, hash, visit)
	}
	for _, leaf := range r.tail {
		tree.Append(0, leaf, nil)
	}
	return tree.Prefix()
}

// Rehash is [Snapshot.Prefix] computed afresh: it hashes every record's bytes,
// and trusts neither the stored IDs nor the stored tree.
func (s Snapshot) Rehash(ctx context.Context) (record.Prefix, error) {
	return new(Rehasher).Rehash(ctx, s)
}

// A Rehasher rehashes many prefixes of one log for the cost of the longest.
// It keeps only hashes that it has computed itself. The zero value is ready to use.
type Rehasher struct {
	book  *Book
	nodes []record.Hash // the complete subtrees at storedLevel
}

// Rehash is [Snapshot.Rehash], but it skips the records that an earlier call has hashed.
func (r *Rehasher) Rehash(ctx context.Context, s Snapshot) (record.Prefix, error) {
	if s.book != nil && s.book.checked { // This process hashed every record when it read the export.
		return s.Prefix()
	}
	if r.book != s.book {
		*r = Rehasher{book: s.book}
	}
	tree := newRehashing(s.size)
	known := int64(copy(tree.nodes, r.nodes)) << storedLevel
	err := s.eachStretch(ctx, "rehashing", func(from, to int64) error {
		var subtree proof.Tree
		for entry, err := range s.First(to).Scan(ctx, Query{From: max(from, known), ReuseData: true}) {
			if err == nil {
				err = entry.checkID()
			}
			if err != nil {
				return err
			}
			tree.add(&subtree, entry)
		}
		return nil
	})
	if err != nil {
		return record.Prefix{}, err
	}
	if len(tree.nodes) > len(r.nodes) {
		r.nodes = tree.nodes
	}
	return tree.finish(func(proof.Node, record.Hash) {}), nil
}
