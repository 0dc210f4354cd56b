package reconcile

import (
	"cmp"
	"slices"

	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/record"
)

// Follows gives a described question the chain that another log has for it: the
// original, and then each correction. See [Sink.Follow].
func (q *Question) Follows(chain []record.Record) { q.details().chain = chain }

func (s *Sink) followQuestion(q *Question) (store.State, error) {
	if _, err := s.Follow(q, q.rare.chain, q.at); err != nil {
		return store.State{}, err
	}
	return s.batch.Current(record.SlotOf(q.rare.chain[0]))
}

// Follow appends what this log lacks of a chain that another log has: a record
// about q, and then each of its corrections. It does nothing, and reports false,
// if this log has something else in that slot.
//
// Adding to a stored chain is a change like any other, and needs a reason. The
// exception is that a log may withdraw a record that was imported from a log.
func (s *Sink) Follow(q *Question, chain []record.Record, at report.Place) (followed bool, err error) {
	if err := s.Flush(); err != nil {
		return false, err
	}
	state, err := s.batch.Current(record.SlotOf(chain[0]))
	if err != nil {
		return false, err
	}
	lacking := chain[1+slices.IndexFunc(chain, func(r record.Record) bool { return r.ID() == state.Newest }):]
	switch {
	case state.Value != nil && len(lacking) == len(chain):
		return false, nil
	case len(lacking) == 0:
		s.report.Present++
	case state.Value != nil:
		if accepted, err := s.acceptsMore(q, state, lacking, at); !accepted {
			return true, err
		}
	}
	for _, r := range lacking {
		if _, err := s.batch.Add(r); err != nil {
			return false, err
		}
		switch correction, isCorrection := r.(record.Correction); {
		case state.Value == nil || !isCorrection:
			s.report.Appended++
		case correction.Replacement == nil:
			s.report.Withdrawn++
		default:
			s.report.Corrected++
		}
	}
	return true, nil
}

// acceptsMore lists the change that some corrections make to a stored chain, and reports whether they may be appended.
func (s *Sink) acceptsMore(q *Question, state store.State, corrections []record.Record, at report.Place) (bool, error) {
	last, _ := corrections[len(corrections)-1].(record.Correction)
	how := "standing → withdrawn"
	if last.Replacement != nil {
		how = cmp.Or(record.Changes(state.Value, last.Replacement), "corrected in the other log")
	}
	change := s.listChange(state.Value, how, q, at)
	if last.Replacement == nil && len(corrections) == 1 {
		if isTheirs, err := s.cameFromLog(state); isTheirs || err != nil {
			return isTheirs, err
		}
	}
	return s.accepts(state, change, at), nil
}

// cameFromLog reports whether a stored chain began in a write that imported another log.
func (s *Sink) cameFromLog(state store.State) (bool, error) {
	if !s.isOld(state) {
		return true, nil
	}
	if s.merges == nil {
		s.merges = map[int64]bool{}
		for filed, err := range s.Before().Documents(s.ctx, imported.LogType) {
			if err != nil {
				return false, err
			}
			s.merges[filed.Entry.Recorded.UnixMicro()] = true
		}
	}
	chain, err := s.Before().Chain(state.Newest)
	return err == nil && s.merges[chain[0].Recorded.UnixMicro()], err
}
