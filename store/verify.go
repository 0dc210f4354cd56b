package store

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/scorebook/scorebook/store/internal/draft"
	"github.com/scorebook/scorebook/store/internal/index"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// maxProblems bounds what Verify lists for one stretch of a ruined store.
const maxProblems = 100

// Verify checks the storage: every ID against its bytes, canonical form,
// references, chains, the indexes and the Merkle tree, and that the log extends
// each checkpoint given. It goes on past a problem, and returns them all in the
// order of the log. The error is for what kept it from checking.
//
// An export has had the same checks from [ReadExport], which refuses one that fails
// them, so only the checkpoints are left to check.
//
// It does no scoring: a result with wrong arithmetic passes. That is for
// package reproduce to find.
func (b *Book) Verify(ctx context.Context, checkpoints ...record.Prefix) ([]Problem, error) {
	s := b.Snapshot()
	c := verifier{found: map[Problem]bool{}}
	if !b.checked {
		if err := c.checkStorage(ctx, s); err != nil {
			return nil, err
		}
	}
	for _, checkpoint := range checkpoints {
		c.note(0, c.checkExtends(ctx, s, checkpoint))
	}
	return slices.SortedFunc(maps.Keys(c.found), inLogOrder), c.failure
}

func (c *verifier) checkStorage(ctx context.Context, s Snapshot) error {
	c.tree = newRehashing(s.size)
	for which := range c.keys {
		c.keys[which] = slices.Repeat([]index.Key{index.Unknown}, int(s.size))
	}
	c.note(0, s.read(func(v *view) error { return asProblem(FileDamaged, v.reader.CheckLength()) }))
	err := s.eachStretch(ctx, "verifying", func(from, to int64) error {
		c.note(from, s.read(func(v *view) error { return c.checkStretch(v, from, to) }))
		return nil
	})
	if err != nil {
		return err
	}
	var indexes sync.WaitGroup
	for _, which := range []index.By{index.ByID, index.BySlot} {
		indexes.Go(func() { c.note(0, s.read(func(v *view) error { return c.checkIndex(v, which) })) })
	}
	indexes.Wait()
	c.note(0, s.read(c.checkTree))
	return nil
}

type verifier struct {
	tree   *rehashing
	keys   [2][]index.Key // by position
	leaves atomic.Int64   // how many the tree was given

	mu      sync.Mutex
	found   map[Problem]bool
	failure error
}

// note keeps err, which came up at position.
func (c *verifier) note(position int64, err error) {
	if err == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	p, ok := errors.AsType[Problem](err)
	switch {
	case ok && p.Code == FileDamaged && p.Position == 0:
		p.Position = position
	case ok:
	case errors.Is(err, ErrNotFound), errors.Is(err, record.ErrInvalid):
		p = problem(BadReference, position, "%v", err)
	default:
		c.failure = err
		return
	}
	c.found[p] = true
}

func inLogOrder(a, b Problem) int {
	return cmp.Or(cmp.Compare(a.Position, b.Position), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Detail, b.Detail))
}

func (c *verifier) checkStretch(v *view, from, to int64) error {
	var (
		links           linker
		subtree         proof.Tree
		before          Entry
		leaves, faulted int64
	)
	if from > 0 {
		before, _ = v.entry(from - 1) // The stretch before this one reports any damage there.
	}
	for position := from; position < to; position++ {
		entry, err := v.entry(position)
		if err != nil {
			c.note(position, err)
			position = c.salvage(v, position) - 1
			continue
		}
		c.tree.add(&subtree, entry)
		leaves++
		if entry.Recorded.Before(before.Recorded) {
			c.note(position, problem(TimeReversed, position, "recorded at %v, after one recorded at %v", entry.Recorded, before.Recorded))
		}
		before = entry
		if err := c.checkEntry(v, &links, entry); err != nil && faulted < maxProblems {
			c.note(position, err)
			faulted++
		}
	}
	c.leaves.Add(leaves)
	return nil
}

// salvage names every changed record in the damaged block at position, and
// returns where the log resumes.
func (c *verifier) salvage(v *view, position int64) int64 {
	b, next, err := v.seek(position, 0)
	for ; err == nil && position < next; position++ {
		c.note(position, entryOf(&b, position).checkID())
	}
	return next
}

// checkEntry checks one record, and notes the keys under which it belongs in the index.
func (c *verifier) checkEntry(v *view, links *linker, entry Entry) error {
	var d draft.Draft
	if d.SetEncoded(entry.Data); d.ID != entry.ID {
		return entry.checkID()
	}
	c.keys[index.ByID][entry.Position] = index.KeyOf(entry.ID)
	if d.Err != nil {
		return entry.decodeProblem(d.Err)
	}
	c.keys[index.BySlot][entry.Position] = index.None
	if d.Slot != (record.Slot{}) {
		c.keys[index.BySlot][entry.Position] = index.KeyOf(d.Slot)
	}
	_, err := links.checkDraft(v, &d, entry.Position)
	return err
}

func (c *verifier) checkTree(v *view) error {
	if c.leaves.Load() != v.size {
		return nil // records are lost, and have been reported
	}
	actual := c.tree.finish(func(n proof.Node, hash record.Hash) {
		kept, err := v.node(n)
		if err == nil && kept != hash {
			err = problem(RootMismatch, n.Index<<n.Level, "the tree's node over %d records from here is not theirs", int64(1)<<n.Level)
		}
		c.note(0, err)
	})
	h, err := v.head()
	if err == nil && h.Size == v.size && h.Prefix != actual {
		err = problem(RootMismatch, 0, "the records have root %v, not the stored %v", actual.Root, h.Root)
	}
	return err
}

func (c *verifier) checkExtends(ctx context.Context, s Snapshot, checkpoint record.Prefix) (err error) {
	if checkpoint.Size > s.size {
		return shorterThan(checkpoint, s.size)
	}
	var actual record.Prefix
	if len(c.found) == 0 { // the stored tree has just been checked
		actual, err = s.First(checkpoint.Size).Prefix()
	} else {
		actual, err = s.First(checkpoint.Size).Rehash(ctx)
	}
	if err == nil && actual != checkpoint {
		err = differentFrom(checkpoint)
	}
	return err
}
