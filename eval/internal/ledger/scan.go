package ledger

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A scannedRange holds the versions of questions and outcomes in one stretch of the log.
type scannedRange struct {
	lists
	texts     pool
	documents []store.Filed // of the types that bear on an evaluation
	// A rest is a record without the fields that the lists hold. Versions that have the
	// same rest share it. A field that a later release adds stays here, and so is never lost.
	questionRests []record.Question
	outcomeRests  []record.Outcome
	records       int // questions, outcomes and corrections

	corrections []correction // until the ledger takes them in
}

// The lists of a range are built in a reader's reusable buffers, and then copied at their exact size.
type lists struct {
	questions []questionVersion
	terms     []terms
	outcomes  []outcomeVersion

	// These are dropped as the ledger takes them in.
	originals []int32 // the questions that are not replacements
	answers   []firstAnswer
}

// A place says where a version is: in which range, and where in its list.
type place struct{ inRange, index int32 }

var nowhere = place{none, none}

type questionVersion struct {
	id       record.ID
	key      text
	position int32
	terms    int32 // in the range's
	rest     int32 // in questionRests, or none
}

// The terms of a question are its texts and times. They have their own list, since
// consecutive questions often have the same terms, or none.
type terms struct {
	periodStart, periodEnd, deadline, gradingDeadline record.Time
	wording, rule, source, cluster                    text
}

type outcomeVersion struct {
	knownAt  record.Time
	recorded int64   // in Unix microseconds
	number   float64 // the answer, unless the rest has one
	position int32
	rest     int32 // in outcomeRests, or none
}

// A firstAnswer is an outcome that begins a chain.
type firstAnswer struct {
	id, question record.ID
	version      int32
}

// A rangeReader fills a range. It remembers the texts and rests that it has met, so that each is stored once.
type rangeReader struct {
	*scannedRange
	room        lists
	sharedTexts map[string]text
	sharedRests map[string]int32
	question    record.Question
	outcome     record.Outcome
}

var readers = sync.Pool{New: func() any { return new(rangeReader) }}

func (s *scannedRange) read(ctx context.Context, snapshot store.Snapshot, from int64) error {
	reader, _ := readers.Get().(*rangeReader)
	room := reader.room
	*reader = rangeReader{scannedRange: s, sharedTexts: map[string]text{}, sharedRests: map[string]int32{}}
	s.lists = lists{room.questions[:0], room.terms[:0], room.outcomes[:0], room.originals[:0], room.answers[:0]}
	kinds := []record.Kind{record.KindQuestion, record.KindOutcome, record.KindCorrection, record.KindDocument}
	for entry, err := range snapshot.Scan(ctx, store.Query{From: from, Kinds: kinds, ReuseData: true}) {
		if err == nil {
			err = reader.add(entry)
		}
		if err != nil {
			return err
		}
	}
	*reader = rangeReader{room: s.lists}
	s.lists = lists{copyOf(s.questions), copyOf(s.terms), copyOf(s.outcomes), copyOf(s.originals), copyOf(s.answers)}
	readers.Put(reader)
	return nil
}

// copyOf is [slices.Clone], except that the copy of an empty list does not keep the original's memory alive.
func copyOf[T any](list []T) []T { return slices.Concat(list) }

func (r *rangeReader) add(entry store.Entry) error {
	switch kind := entry.Kind(); {
	case kind == record.KindDocument:
		return r.addDocument(entry)
	case kind == record.KindQuestion && record.DecodeAs(entry.Data, &r.question) == nil:
		r.originals = append(r.originals, r.addQuestion(entry))
	case kind == record.KindOutcome && record.DecodeAs(entry.Data, &r.outcome) == nil:
		first := firstAnswer{id: entry.ID, question: r.outcome.Question}
		first.version = r.addOutcome(entry)
		r.answers = append(r.answers, first)
	default:
		value, err := entry.Record() // If it is no correction, this says what is wrong with it.
		if err != nil {
			return err
		}
		correction, _ := value.(record.Correction)
		r.addCorrection(entry, correction)
	}
	r.records++
	return nil
}

func (r *rangeReader) addDocument(entry store.Entry) error {
	if !slices.Contains(documentTypes, record.TypeOf(entry.Data)) {
		return nil
	}
	value, err := entry.Record()
	if err != nil {
		return err
	}
	document, _ := value.(record.Document)
	entry.Data = nil // The scan will overwrite it.
	r.documents = append(r.documents, store.Filed{Entry: entry, Document: document})
	return nil
}

func (r *rangeReader) addCorrection(entry store.Entry, value record.Correction) {
	c := correction{
		id:         entry.ID,
		corrects:   value.Corrects,
		recorded:   entry.Recorded.UnixMicro(),
		position:   int32(entry.Position),
		reason:     r.share(value.Reason),
		newMeaning: value.NewMeaning,
		question:   none,
	}
	if value.Replacement != nil {
		c.replacement = r.texts.addRecord(value.Replacement)
	}
	switch replacement := value.Replacement.(type) {
	case record.Question:
		r.question = replacement
		c.version = r.addQuestion(entry)
	case record.Outcome:
		r.outcome = replacement
		c.version = r.addOutcome(entry)
	}
	r.corrections = append(r.corrections, c)
}

// addQuestion takes apart the reader's question, which the entry holds.
func (r *rangeReader) addQuestion(entry store.Entry) int32 {
	q := &r.question
	own := terms{
		wording:         r.share(take(&q.Text)),
		rule:            r.share(take(&q.ResolutionRule)),
		source:          r.share(take(&q.ResolutionSource)),
		cluster:         r.share(take(&q.Cluster)),
		periodStart:     take(&q.PeriodStart),
		periodEnd:       take(&q.PeriodEnd),
		deadline:        take(&q.Deadline),
		gradingDeadline: take(&q.GradingDeadline),
	}
	if len(r.terms) == 0 || r.terms[len(r.terms)-1] != own {
		r.terms = append(r.terms, own)
	}
	version := questionVersion{
		id:       entry.ID,
		key:      r.texts.add(take(&q.Key)),
		position: int32(entry.Position),
		terms:    int32(len(r.terms) - 1),
		rest:     none,
	}
	if !reflect.ValueOf(q).Elem().IsZero() {
		q.Key = "-" // A question without a key has no encoding.
		version.rest = shareRest(r, &r.questionRests, *q)
	}
	r.questions = append(r.questions, version)
	return int32(len(r.questions) - 1)
}

// addOutcome takes apart the reader's outcome, which the entry holds.
func (r *rangeReader) addOutcome(entry store.Entry) int32 {
	o := &r.outcome
	o.Question = record.ID{}
	version := outcomeVersion{
		knownAt:  take(&o.KnownAt),
		recorded: entry.Recorded.UnixMicro(),
		position: int32(entry.Position),
		rest:     none,
	}
	answer := take(&o.Answer)
	number, isNumber := answer.(record.Number)
	if isNumber && reflect.ValueOf(o).Elem().IsZero() {
		version.number = float64(number)
	} else {
		o.Answer = answer
		o.Question = record.ID{1} // An outcome without a question has no encoding.
		version.rest = shareRest(r, &r.outcomeRests, *o)
	}
	r.outcomes = append(r.outcomes, version)
	return int32(len(r.outcomes) - 1)
}

// take returns a field, and clears it.
func take[T any](field *T) T {
	var zero T
	value := *field
	*field = zero
	return value
}

func (r *rangeReader) share(s string) text {
	if s == "" {
		return 0
	}
	t, known := r.sharedTexts[s]
	if !known {
		t = r.texts.add(s)
		r.sharedTexts[s] = t
	}
	return t
}

func shareRest[R record.Record](r *rangeReader, rests *[]R, rest R) int32 {
	data, _ := record.Encode(nil, rest) // It is part of a valid record.
	index, known := r.sharedRests[string(data)]
	if !known {
		index = int32(len(*rests))
		*rests = append(*rests, rest)
		r.sharedRests[string(data)] = index
	}
	return index
}

// question puts a version together again.
func (s *scannedRange) question(index int32, q *record.Question) {
	version := &s.questions[index]
	if version.rest == none {
		*q = record.Question{}
	} else {
		*q = s.questionRests[version.rest]
	}
	q.Key = s.texts.get(version.key)
	own := &s.terms[version.terms]
	q.Text = s.texts.get(own.wording)
	q.ResolutionRule = s.texts.get(own.rule)
	q.ResolutionSource = s.texts.get(own.source)
	q.Cluster = s.texts.get(own.cluster)
	q.PeriodStart = own.periodStart
	q.PeriodEnd = own.periodEnd
	q.Deadline = own.deadline
	q.GradingDeadline = own.gradingDeadline
}

// outcome puts a version together again.
func (s *scannedRange) outcome(index int32, question *record.ID, o *record.Outcome) {
	version := &s.outcomes[index]
	switch {
	case version.rest != none:
		*o = s.outcomeRests[version.rest]
	case version.number == 1:
		*o = record.Outcome{Answer: record.Yes} // A constant needs no allocation.
	default:
		*o = record.Outcome{Answer: record.Number(version.number)}
	}
	o.Question = *question
	o.KnownAt = version.knownAt
}
