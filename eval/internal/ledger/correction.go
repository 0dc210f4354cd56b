package ledger

import (
	"iter"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// A correction is the ledger's entry for one. Its reason and replacement are in the
// pool of its range. The text before is in the ledger's own pool.
type correction struct {
	id, corrects        record.ID
	recorded            int64 // in Unix microseconds
	position            int32
	reason, replacement text  // a withdrawal has no replacement
	version             int32 // of a replacement that is a question or an outcome, in its range
	newMeaning          bool

	// These are filled in when its chain is followed.
	kind          record.Kind
	late, ignored bool
	reinstates    bool  // whether the one before it was a withdrawal
	question      int32 // none for a document's
	origin        int32 // the position of its chain's first record
	before        text
}

func (c *correction) time() time.Time { return time.UnixMicro(c.recorded).UTC() }
func (c *correction) withdraws() bool { return c.replacement == 0 }
func (c *correction) place() place    { return place{c.position / Stretch, c.version} }

func (l *Ledger) textsOf(c *correction) *pool { return &l.ranges[c.position/Stretch].texts }

// applies reports whether a correction takes effect.
func (l *Ledger) applies(c *correction) bool { return !c.ignored && (!c.late || l.policy.AcceptLate) }

func (l *Ledger) indexCorrections() {
	total := 0
	for i := range l.ranges {
		total += len(l.ranges[i].corrections)
	}
	l.corrections = make([]correction, 0, total)
	for i := range l.ranges {
		l.corrections = append(l.corrections, take(&l.ranges[i].corrections)...)
	}
	l.byCorrected = newIDIndex(total, func(i int32) *record.ID { return &l.corrections[i].corrects })
}

func (l *Ledger) isCorrected(id record.ID) bool {
	return len(l.corrections) > 0 && l.byCorrected.find(id) != none
}

// chain yields the corrections that follow a record.
func (l *Ledger) chain(id record.ID) iter.Seq[*correction] {
	return func(yield func(*correction) bool) {
		for next := l.byCorrected.find(id); next != none; {
			c := &l.corrections[next]
			if !yield(c) {
				return
			}
			next = l.byCorrected.find(c.id)
		}
	}
}

// A chainStart is a record whose corrections are to be followed.
type chainStart struct {
	id       record.ID
	position int32
	kind     record.Kind
	encoded  []byte
	question int32 // that it concerns
}

// follow is [Ledger.chain], but it first notes in each correction what that corrects.
func (l *Ledger) follow(start chainStart) iter.Seq[*correction] {
	return func(yield func(*correction) bool) {
		before := l.before.add(string(start.encoded))
		var previous *correction
		for c := range l.chain(start.id) {
			if previous != nil && !previous.withdraws() {
				before = l.before.add(l.textsOf(previous).get(previous.replacement))
			}
			c.kind = start.kind
			c.question = start.question
			c.origin = start.position
			c.before = before
			c.reinstates = previous != nil && previous.withdraws()
			c.ignored = l.ignores(start.question, c.id)
			if !yield(c) {
				return
			}
			previous = c
		}
	}
}

func (l *Ledger) ignores(question int32, id record.ID) bool {
	return l.policy.Ignore != nil && l.policy.Ignore(*l.ID(l.meanings[question].original), id)
}

// A Correction is a correction of a question, a forecast or an outcome, in its context.
type Correction struct {
	ID       record.ID
	Position int64
	Recorded time.Time
	Kind     record.Kind // of the record corrected
	Question int32       // that it concerns
	Origin   int64       // the position of its chain's first record, or of its question's meaning
	Late     bool
	Ignored  bool // by the policy

	ledger *Ledger
	entry  *correction
}

// Corrections yields those from a position on, in the order of the log.
func (l *Ledger) Corrections(from int64) iter.Seq[Correction] {
	return func(yield func(Correction) bool) {
		for i := range l.corrections {
			c := &l.corrections[i]
			if c.question == none || int64(c.position) < from {
				continue
			}
			inContext := Correction{
				ID: c.id, Position: int64(c.position), Recorded: c.time(), Kind: c.kind, Question: c.question,
				Origin: int64(c.origin), Late: c.late, Ignored: c.ignored, ledger: l, entry: c,
			}
			if !yield(inContext) {
				return
			}
		}
	}
}

// Record returns the correction as it was appended.
func (c Correction) Record() record.Correction {
	texts := c.ledger.textsOf(c.entry)
	return record.Correction{
		Corrects:    c.entry.corrects,
		Reason:      texts.get(c.entry.reason),
		Replacement: texts.record(c.entry.replacement),
		NewMeaning:  c.entry.newMeaning,
	}
}

// Reinstates reports whether the chain was withdrawn before the correction.
func (c Correction) Reinstates() bool { return c.entry.reinstates }

// Before returns the chain's last value before the correction, withdrawn or not.
func (c Correction) Before() record.Record { return c.ledger.before.record(c.entry.before) }
