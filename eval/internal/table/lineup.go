package table

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/parallel"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/store/record"
)

// A Lineup holds some of a set's rows by question, for work that sets the
// forecasters on one question side by side.
type Lineup struct {
	*rowset.Set
	// Names holds the forecasters, in order.
	Names []string

	rows   []int32
	starts []int32 // by question
	ranks  []authorRank
}

// An authorRank orders authors by name, without comparing names each time.
type authorRank struct{ forecaster, sample int32 }

// NewLineup takes the rows for which keep is true.
func NewLineup(set *rowset.Set, keep func(*rowset.Row) bool) *Lineup {
	l := &Lineup{Set: set, starts: make([]int32, set.Ledger.Len()+1)}
	l.rankAuthors()
	questions := make([]int32, len(set.Rows))
	for i := range set.Rows {
		questions[i] = -1
		if row := &set.Rows[i]; keep(row) {
			questions[i] = row.Question
			l.starts[row.Question+1]++
		}
	}
	for question := range set.Ledger.Len() {
		l.starts[question+1] += l.starts[question]
	}
	next := slices.Clone(l.starts)
	l.rows = make([]int32, l.starts[set.Ledger.Len()])
	for i, question := range questions {
		if question >= 0 {
			l.rows[next[question]] = int32(i)
			next[question]++
		}
	}
	return l
}

func (l *Lineup) rankAuthors() {
	var samples []string
	for i := range l.Authors {
		l.Names = append(l.Names, l.Authors[i].Forecaster)
		samples = append(samples, l.Authors[i].Sample)
	}
	slices.Sort(l.Names)
	slices.Sort(samples)
	l.Names = slices.Compact(l.Names)
	for i := range l.Authors {
		forecaster, _ := slices.BinarySearch(l.Names, l.Authors[i].Forecaster)
		sample, _ := slices.BinarySearch(samples, l.Authors[i].Sample)
		l.ranks = append(l.ranks, authorRank{int32(forecaster), int32(sample)})
	}
}

// An Entry is a row in a lineup.
type Entry struct {
	Forecaster int32 // in the lineup's names
	Sample     int32
	Issued     record.Time
	Row        int32
}

// RowsIn appends the entries' rows to dst.
func RowsIn(dst []int32, entries []Entry) []int32 {
	for _, e := range entries {
		dst = append(dst, e.Row)
	}
	return dst
}

// ByForecaster yields each forecaster's part of a question's entries.
func ByForecaster(entries []Entry) iter.Seq[[]Entry] {
	return Runs(entries, func(a, b Entry) bool { return a.Forecaster == b.Forecaster })
}

// BySample yields each sample's part of a forecaster's entries.
func BySample(entries []Entry) iter.Seq[[]Entry] {
	return Runs(entries, func(a, b Entry) bool { return a.Sample == b.Sample })
}

func compareEntries(a, b Entry) int {
	if a.Forecaster != b.Forecaster {
		return int(a.Forecaster - b.Forecaster)
	}
	return cmp.Or(cmp.Compare(a.Sample, b.Sample), a.Issued.Compare(b.Issued), cmp.Compare(a.Row, b.Row))
}

// A Visitor is given the entries on one question, in order of forecaster, sample
// and issue. It returns out with what it has to add, and must not keep the entries.
type Visitor[T any] func(out []T, question int32, entries []Entry) []T

// Sweep visits each question that has rows, on all cores, each with a visitor of
// its own. It returns what they add, in the order of the questions.
func Sweep[T any](ctx context.Context, l *Lineup, newVisitor func() Visitor[T]) ([]T, error) {
	const rowsPerTurn = 8192
	firsts := []int32{0}
	for question := range int32(l.Ledger.Len()) {
		if l.starts[question]-l.starts[firsts[len(firsts)-1]] >= rowsPerTurn {
			firsts = append(firsts, question)
		}
	}
	firsts = append(firsts, int32(l.Ledger.Len()))
	added := make([][]T, len(firsts)-1)
	err := parallel.Each(ctx, len(added), func(turn int) {
		visit := newVisitor()
		var entries []Entry
		for question := firsts[turn]; question < firsts[turn+1]; question++ {
			if entries = l.entriesOn(entries[:0], question); len(entries) > 0 {
				added[turn] = visit(added[turn], question, entries)
			}
		}
	})
	return slices.Concat(added...), err
}

func (l *Lineup) entriesOn(entries []Entry, question int32) []Entry {
	for _, i := range l.rows[l.starts[question]:l.starts[question+1]] {
		rank := l.ranks[l.Rows[i].Author]
		entries = append(entries, Entry{Forecaster: rank.forecaster, Sample: rank.sample, Issued: l.Rows[i].Issued, Row: i})
	}
	slices.SortFunc(entries, compareEntries)
	return entries
}
