package reconcile

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/record"
)

// A forecast's issue time and its question's key are parts of its identity. So a forecast
// that comes again with either one changed would be stored a second time, and would count
// twice. This file finds such a twin in the store, and refuses the import.

// twinOf returns the stored forecast that has f's output and f's slot, except that one
// of the two may lack an issue time. It returns the zero state if there is none.
func (s *Sink) twinOf(f record.Forecast) (store.State, error) {
	times := []record.Time{f.IssuedAt, {}}
	if f.IssuedAt.IsZero() {
		if err := s.readIssueTimes(); err != nil {
			return store.State{}, err
		}
		times = append(times[1:], s.issueTimes.of(f)...)
	}
	for _, f.IssuedAt = range times {
		state, err := s.batch.Current(record.SlotOf(f))
		stored, _ := state.Value.(record.Forecast)
		if err != nil || (state.Standing() && s.isOld(state) && reflect.DeepEqual(stored.Output, f.Output)) {
			return state, err
		}
	}
	return store.State{}, nil
}

// readIssueTimes reads every stored forecast, the first time that it is called.
func (s *Sink) readIssueTimes() error {
	if s.issueTimes != nil {
		return nil
	}
	s.issueTimes = issueTimes{}
	var f record.Forecast
	for entry, err := range s.Before().Scan(s.ctx, store.Query{Kinds: []record.Kind{record.KindForecast}, ReuseData: true}) {
		if err := cmp.Or(err, record.DecodeAs(entry.Data, &f)); err != nil {
			return err
		}
		if !f.IssuedAt.IsZero() {
			s.issueTimes = append(s.issueTimes, issueTime{attemptHash(f), f.IssuedAt})
		}
	}
	slices.SortFunc(s.issueTimes, func(a, b issueTime) int { return cmp.Compare(a.attempt, b.attempt) })
	return nil
}

// issueTimes holds those of the stored forecasts, in order of their attempts' hashes. A store may have
// millions, so it keeps no names. If two hashes collide, that only costs another look in the store.
type issueTimes []issueTime

type issueTime struct {
	attempt uint64
	at      record.Time
}

var attemptSeed = maphash.MakeSeed()

// attemptHash is the same for forecasts that differ only in their issue times.
func attemptHash(f record.Forecast) uint64 {
	type attempt struct {
		question                           record.ID
		forecaster, run, sample, condition string
	}
	return maphash.Comparable(attemptSeed, attempt{f.Question, f.Forecaster, f.Run, f.Sample, f.Condition})
}

func (all issueTimes) of(f record.Forecast) (times []record.Time) {
	hash := attemptHash(f)
	i, _ := slices.BinarySearchFunc(all, hash, func(t issueTime, hash uint64) int { return cmp.Compare(t.attempt, hash) })
	for ; i < len(all) && all[i].attempt == hash; i++ {
		times = append(times, all[i].at)
	}
	slices.SortFunc(times, record.Time.Compare)
	return times
}

// UntimedSlot returns the slot that a forecast would have with no issue time.
func UntimedSlot(f record.Forecast) record.Slot {
	f.IssuedAt = record.Time{}
	return record.SlotOf(f)
}

// checkTwin refuses a stored forecast that comes again with its issue time added or left out.
func (s *Sink) checkTwin(q *Question, f record.Forecast, at report.Place) error {
	if q.fresh {
		return nil
	}
	state, err := s.twinOf(f)
	twin, isStored := state.Value.(record.Forecast)
	switch {
	case !isStored:
		return err
	case f.IssuedAt.IsZero():
		return at.Faultf("the forecast by %q on %q is stored with the issue time %v, as %s, and would be counted twice: "+
			"give this row its issue time too, in an issued_at column", f.Forecaster, q.key, twin.IssuedAt, state.Newest.Short())
	}
	return at.Faultf("the forecast by %q on %q is stored with no issue time, as %s, and would be counted twice: "+
		"leave out issued_at, or withdraw that one first (if its question has an outcome, then evaluate with --accept-late-corrections)",
		f.Forecaster, q.key, state.Newest.Short())
}

const (
	sampleLen   = 1000 // how many of a table's new forecasts are looked for under other keys
	enoughTwins = 5    // how many twins show that a table is a copy, if nothing else that both have differs
)

// A sampled forecast is one of the first that a table has on new questions.
type sampled struct {
	question *Question
	forecast record.Forecast
}

// RowKey returns the key of a row in a table that has no question column. Digest is the hash of the file.
func RowKey(digest string, row int) string { return fmt.Sprintf("%.12s:%d", digest, row) }

var rowKey = regexp.MustCompile(`^([0-9a-f]{12}):(\d+)$`)

// splitMadeUp splits what is known of a question with a made-up key into two parts. The
// subject is the same in every copy of its table. The copy tells apart those whose keys differ.
//
// A key is made either of the file's hash and the row's number, or of the cells that
// became the question's tags. In the second case it includes the issue time, if there is one.
func splitMadeUp(q record.Question) (copied, subject string) {
	if parts := rowKey.FindStringSubmatch(q.Key); parts != nil {
		return parts[1], parts[2]
	}
	return strconv.Itoa(strings.Count(q.Key, "+")), fmt.Sprint(q.Tags)
}

// takeSample calls deliver, and keeps the first forecasts that it gives on new questions.
func (s *Sink) takeSample(deliver func() error) error {
	s.isSampling, s.sample = s.Before().Size() > 0, nil
	defer func() { s.isSampling = false }()
	return deliver()
}

// WithChosenKeys calls deliver for a table whose question column an option has chosen.
// It refuses the table if the same file was imported before with no such column.
func (s *Sink) WithChosenKeys(file report.Place, digest func() (string, error), deliver func() error) error {
	if err := s.takeSample(deliver); err != nil || s.sample == nil {
		return err
	}
	hash, err := digest()
	if err != nil {
		return err
	}
	first, err := s.storedQuestion(RowKey(hash, 1))
	if first.Value == nil {
		return err
	}
	if isRepeated, err := s.repeats(s.sample[0], first.Meaning); !isRepeated {
		return err
	}
	return s.Keep(file, file.Faultf("this file was imported before with no question column, so each of its forecasts would be counted twice: "+
		"import it into a new store, or undo the earlier import with 'fork NEW --before WRITE'"))
}

// WithMadeUpKeys calls deliver for a table that has no question column. It refuses the
// table if the store has its forecasts under other keys, as it would from another copy of the file.
func (s *Sink) WithMadeUpKeys(file report.Place, deliver func() error) error {
	if err := s.takeSample(deliver); err != nil || s.sample == nil {
		return err
	}
	copies, err := s.otherCopies()
	if err != nil {
		return err
	}
	for _, copied := range slices.Sorted(maps.Keys(copies)) {
		key, err := s.repeatedKey(copies[copied])
		if key != "" {
			return s.Keep(file, file.Faultf("its forecasts are already stored under other keys, such as %q, and would be counted twice: "+
				"the table has no question column, so a changed copy of it gets new keys; to replace the first copy, import this one into a new store; "+
				"if these are other questions, name their key with %w", key, option.Columns.For("question", "HEADER")))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// otherCopies returns the stored questions that have the subject of a sampled one, by their copy and then by their subject.
func (s *Sink) otherCopies() (map[string]map[string][]record.Question, error) {
	var own string
	subjects := map[string]bool{}
	for _, one := range s.sample {
		copied, subject := splitMadeUp(one.question.said())
		own, subjects[subject] = copied, true
	}
	copies := map[string]map[string][]record.Question{}
	err := EachStored(s, func(q record.Question) error {
		if copied, subject := splitMadeUp(q); copied != own && subjects[subject] {
			if copies[copied] == nil {
				copies[copied] = map[string][]record.Question{}
			}
			copies[copied][subject] = append(copies[copied][subject], q)
		}
		return nil
	})
	return copies, err
}

// repeatedKey returns one key of a stored copy if the sample repeats that copy, and otherwise an empty string.
func (s *Sink) repeatedKey(bySubject map[string][]record.Question) (key string, err error) {
	twins := 0
	for _, one := range s.sample {
		_, subject := splitMadeUp(one.question.said())
		if bySubject[subject] == nil {
			continue // One copy has more rows than the other.
		}
		i := slices.IndexFunc(bySubject[subject], func(q record.Question) (isRepeated bool) {
			isRepeated, err = s.repeats(one, q.ID())
			return isRepeated || err != nil
		})
		if i < 0 || err != nil {
			return "", err
		}
		twins++
		key = cmp.Or(key, bySubject[subject][i].Key)
	}
	if twins < min(enoughTwins, len(s.sample)) {
		return "", nil
	}
	return key, nil
}

// repeats reports whether a stored question has a twin of a sampled forecast, and no other answer than the table gives.
func (s *Sink) repeats(one sampled, question record.ID) (bool, error) {
	one.forecast.Question = question
	twin, err := s.twinOf(one.forecast)
	if twin.Value == nil || !one.question.IsAnswered() {
		return twin.Value != nil, err
	}
	state, err := s.batch.Current(record.SlotOf(record.Outcome{Question: question}))
	outcome, _ := state.Value.(record.Outcome)
	return !state.Standing() || reflect.DeepEqual(outcome.Answer, one.question.outcome.Answer), err
}
