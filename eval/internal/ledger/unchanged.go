package ledger

import "time"

// Unchanged says which forecasts are the same in two ledgers of one log. Such a
// forecast has the same version and the same evidence in both, and its question
// has the same number, version, times and outcome. The zero value holds none.
type Unchanged struct {
	// Before is a position that all of them come before.
	Before int64

	changed []bool // by question, in either ledger
}

// Holds reports whether the chain that begins at a position is unchanged.
func (u *Unchanged) Holds(question, position int32) bool {
	return int64(position) < u.Before && !u.changed[question]
}

// SameLog reports whether two ledgers were loaded from one book, so that the
// log of one is a prefix of the other's.
func (l *Ledger) SameLog(other *Ledger) bool { return l.snapshot.First(0) == other.snapshot.First(0) }

// UnchangedFrom compares the ledger with another of the same log, which may be
// longer or shorter, and may follow another policy.
func (l *Ledger) UnchangedFrom(other *Ledger) Unchanged {
	u := Unchanged{
		Before:  min(l.Size(), other.Size(), l.sameEvidenceBefore(&other.Documents)),
		changed: make([]bool, max(l.Len(), other.Len())),
	}
	for i := range u.changed {
		u.changed[i] = i >= min(l.Len(), other.Len()) || l.meanings[i] != other.meanings[i]
	}
	u.noteCorrections(l, other)
	u.noteCorrections(other, l)
	return u
}

// noteCorrections marks the question of each correction that may not have the same effect in the other ledger.
func (u *Unchanged) noteCorrections(l, other *Ledger) {
	for i := range l.corrections {
		c := &l.corrections[i]
		if c.question == none {
			continue
		}
		if int64(c.position) >= u.Before || c.late != other.corrections[i].late || l.applies(c) != other.applies(&other.corrections[i]) {
			u.changed[c.question] = true
		}
	}
}

// NoteGradingDeadlines marks each question whose grading deadline has passed at only one of two times.
func (u *Unchanged) NoteGradingDeadlines(l *Ledger, one, other time.Time) {
	for i := range l.meanings {
		m := &l.meanings[i]
		if due := l.termsAt(m.standing).gradingDeadline; m.outcome == nowhere && passed(due, one) != passed(due, other) {
			u.changed[i] = true
		}
	}
}

// sameEvidenceBefore returns a position up to which the studies and time-stamps of two ledgers
// give every record the same grade of evidence.
func (d *Documents) sameEvidenceBefore(other *Documents) int64 {
	if len(d.Studies) != len(other.Studies) || len(d.studyIssued) != len(other.studyIssued) {
		return 0
	}
	// A record goes by the first time-stamp that covers it.
	var covered int64
	for i := range max(len(d.stamps), len(other.stamps)) {
		if i >= min(len(d.stamps), len(other.stamps)) || d.stamps[i].size != other.stamps[i].size || !d.stamps[i].time.Equal(other.stamps[i].time) {
			return covered
		}
		covered = d.stamps[i].size
	}
	return maxRecords
}
