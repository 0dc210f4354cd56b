package index

import "sync"

// By chooses between the log's two indexes.
type By int

// Every record is indexed by its ID, and by its slot if it has one.
const (
	ByID By = iota
	BySlot
)

// A Run indexes consecutive positions.
type Run struct {
	Start int64
	Lists [2]List // for each [By]
}

// Span returns the number of positions that the run covers.
func (r Run) Span() int64 { return int64(r.Lists[ByID].Len()) }

// End returns the position after the run's last.
func (r Run) End() int64 { return r.Start + r.Span() }

// Absorb returns the runs to store for those that were added, which follow the
// stored ones. They replace any stored run from their Start on. A run absorbs the
// one before while that is under twice its span, which keeps their number logarithmic.
func Absorb(stored, added []Run) ([]Run, error) {
	runs := append([]Run(nil), stored...)
	kept := len(runs)
	for _, r := range added {
		for len(runs) > 0 {
			before := runs[len(runs)-1]
			if before.Span() >= 2*r.Span() || before.Span()+r.Span() > MaxSpan {
				break
			}
			for by := range r.Lists {
				merged, err := Merge(before.Lists[by], r.Lists[by], r.Start-before.Start)
				if err != nil {
					return nil, err
				}
				r.Lists[by] = merged
			}
			r.Start = before.Start
			runs = runs[:len(runs)-1]
		}
		kept = min(kept, len(runs))
		runs = append(runs, r)
	}
	return runs[kept:], nil
}

// An Indexer makes runs in memory, of positions that it is given in order.
type Indexer struct {
	Runs       []Run // that are finished
	Start, End int64 // of what the tables hold
	Tables     [2]Table
}

// Add indexes the record at x.End. Its slot is zero if it has none.
func (x *Indexer) Add(id, slot [32]byte) {
	x.Tables[ByID].Add(KeyOf(id), x.End-x.Start)
	if slot != [32]byte{} {
		x.Tables[BySlot].Add(KeyOf(slot), x.End-x.Start)
	}
	x.End++
	if x.End-x.Start == MaxSpan {
		x.Finish()
	}
}

// Finish returns all the runs so far.
func (x *Indexer) Finish() []Run {
	if x.End > x.Start {
		r := Run{Start: x.Start}
		var draining sync.WaitGroup
		for by := range r.Lists {
			draining.Go(func() { r.Lists[by] = x.Tables[by].Drain() })
		}
		draining.Wait()
		x.Runs = append(x.Runs, r)
		x.Start = x.End
	}
	return x.Runs
}
