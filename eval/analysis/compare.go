package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/eval/internal/table"
)

const (
	defaultResamples = 10_000
	minResamples     = 100
	maxResamples     = 1_000_000
	maxCompared      = 50
	maxComparisons   = 5000
	maxContributors  = 5
)

// ErrSeveralTargets means that a comparison would mix losses in different units.
// Split it by the tag "target", or choose targets in the cohort.
var ErrSeveralTargets = errors.New("the forecasts are on several targets, whose units may differ")

// A ComparisonSpec says whom to compare.
type ComparisonSpec struct {
	// Names holds two or more forecasters. A name that is no forecaster's is
	// taken as a family's, and with Families every name is.
	Names    []string `json:"names" audit:"-"`
	Families bool     `json:"families,omitzero" audit:"-"`
	Pick     Pick     `json:"pick" audit:"-"`
	// Tags names tags to split by. There is then a comparison for each of their values.
	Tags      []string `json:"tags,omitempty" audit:"-"`
	Seed      uint32   `json:"seed" audit:"-"`               // of the bootstrap
	Resamples int      `json:"resamples,omitzero" audit:"-"` // the default is 10,000
}

// A Comparison sets two forecasters or families side by side, on the questions
// that both have scored.
type Comparison struct {
	// Tag and Split say which part of the questions this is, as in a [Group].
	Tag   string            `json:"tag,omitempty"`
	Split map[string]string `json:"split,omitempty"`

	A           Side `json:"a"`
	B           Side `json:"b"`
	Pairs       int  `json:"pairs"`
	Prospective int  `json:"prospective"` // pairs in which both sides are prospective
	Witnessed   int  `json:"witnessed"`   // pairs in which both sides are witnessed
	Clusters    int  `json:"clusters"`
	// EffectiveClusters is how many equal clusters would be worth as much.
	EffectiveClusters eval.Figure `json:"effective_clusters"`

	Difference eval.Figure `json:"difference"` // loss(A) − loss(B): below zero, A is better
	// DecidedBy names the dependence under which the interval is widest. SE is the one under that.
	DecidedBy  Dependence  `json:"decided_by,omitempty"`
	SE         eval.Figure `json:"se"`
	SECR1      eval.Figure `json:"se_cr1"` // the clustered standard error that most other tools give
	PValue     eval.Figure `json:"p_value"`
	HolmPValue eval.Figure `json:"holm_p_value"` // corrected for the other comparisons of the spec
	Interval   Interval    `json:"interval"`
	Bootstrap  Interval    `json:"bootstrap_interval"`
	// Anytime stays valid however often you look. It weights each cluster alike.
	Anytime Interval `json:"anytime_interval"`
	// Bounds is the difference over every question that either side tried or a
	// study set it, if each missing loss were the rule's least or greatest.
	Bounds Interval `json:"bounds"`

	// Detectable is the least true difference that this test finds four times in five.
	Detectable eval.Figure `json:"detectable_difference"`
	// QuestionsNeeded is how many questions like these it would take to find the
	// observed difference so often. That difference is itself uncertain.
	QuestionsNeeded eval.Figure `json:"questions_needed"`

	Contributors []Contribution `json:"contributors"`     // the five questions that matter most
	Better       string         `json:"better,omitempty"` // the better side, if the difference is reliable
	Conclusion   string         `json:"conclusion"`       // one plain sentence, which the findings qualify
	Warnings     []Warning      `json:"warnings,omitempty"`
	Basis
}

// A Contribution is one question's part of a difference. All the parts add up to it.
type Contribution struct {
	Question   string      `json:"question"`
	Difference eval.Figure `json:"difference"`
}

// Compare compares each name with each later one.
func Compare(ctx context.Context, report *eval.Report, spec ComparisonSpec) ([]Comparison, error) {
	result, err := Run(ctx, report, spec)
	return result.Figures, err
}

// String implements [Spec].
func (s ComparisonSpec) String() string {
	return strings.Join(s.Names, " against ") + Request{Analysis: s}.View().inWords()
}

// FiguresOf implements [SpecFor].
func (ComparisonSpec) FiguresOf(r *Result) []Comparison { return r.Comparisons }

func (s ComparisonSpec) run(ctx context.Context, a *analyser, r *Result) ([]member, error) {
	if n := len(s.Names); n < 2 || n > maxCompared || len(sortedSet(s.Names)) != n {
		return nil, fmt.Errorf("a comparison needs from 2 to %d different names", maxCompared)
	}
	s.Resamples = cmp.Or(s.Resamples, defaultResamples)
	if s.Resamples < minResamples || s.Resamples > maxResamples {
		return nil, errors.New("the bootstrap needs from 100 to 1,000,000 resamples")
	}
	if err := s.check(a); err != nil {
		return nil, err
	}
	if a.release == superseded.First {
		return nil, s.compareV1(ctx, a, r)
	}
	tests, members, err := s.test(ctx, a)
	if err != nil {
		return nil, err
	}
	asPlanned := a.plan().fitsNames(s)
	r.Basis, r.Splits = a.basis(asPlanned, members...), s.Tags
	if err := s.doubt(ctx, a, tests, members, r.Confirmatory); err != nil {
		return nil, err
	}
	r.Comparisons = make([]Comparison, len(tests))
	for i, t := range tests {
		c := &r.Comparisons[i]
		if *c, err = s.detail(ctx, a, t); err != nil {
			return nil, err
		}
		c.Basis = a.basis(asPlanned, t.a.member, t.b.member)
		if !c.Confirmatory && !a.plan().isEarly() {
			s.doubtBestOfMany(a, t)
		}
		c.add(t.findings...)
		c.Conclusion = a.conclusion(t, c)
		r.Basis.add(c.Findings...)
		r.extremes = append(r.extremes, t.extremes)
	}
	return members, nil
}

func (s ComparisonSpec) scope(a *analyser, members []member) scope {
	return scope{spec: s, rows: s.narrow(a), members: members, takesPick: true}
}

// claims gives each difference. With a single name, as in an audit of one, it gives that side's mean.
func (s ComparisonSpec) claims(ctx context.Context, a *analyser) (claims []claim, _ error) {
	tests, members, err := s.test(ctx, a)
	if err == nil && len(s.Names) == 1 {
		z, _ := a.newSummariser(members[0].Table, Uniform) // That baseline is always there.
		summary, _ := z.summarize(members[0].Group)
		summary.Forecaster = s.Names[0]
		return []claim{summary.claim()}, nil
	}
	for _, t := range tests {
		claims = append(claims, a.claimOf(t))
	}
	return claims, err
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// detail returns all that a comparison says besides its basis and conclusion.
func (s ComparisonSpec) detail(ctx context.Context, a *analyser, t *test) (_ Comparison, err error) {
	p := a.pair(t.a, t.b)
	w := slices.Clone(t.warnings)
	result := a.describe(p, t.estimate, rowset.Prospective, a.losses())
	result.HolmPValue, result.Better = t.holm, t.better
	if t.Clusters >= minClusters && t.Infinite == 0 {
		result.Anytime = a.anytime(p, t.estimate, alpha, &w)
	}
	if t.se.Defined && t.se.Value > 0 {
		result.Detectable, result.QuestionsNeeded = t.power()
		if result.Bootstrap, err = a.expandedBootstrap(ctx, p.differences, t.estimate, s.Resamples, s.Seed); err != nil {
			return result, err
		}
	}
	for _, side := range []*comparedGroup{t.a, t.b} {
		own := pickWarnings(side.Table, side.Group)
		if !a.losses().signed() {
			a.checkLeakage(side.Group, a.besideUniform(side.Group, a.mean(side.Group.Points)), side.Group.Prospective, &own)
		}
		w.addAbout(side.Name, own)
	}
	if a.release.IsPast() && mixedLevels(table.Spec{}, t.a.Table.Set, t.b.Table.Set)[""] {
		warnOfMixedLevels(&w)
	}
	result.Warnings = w
	return result, nil
}

// describe returns the part of a comparison that every method shares.
func (a *analyser) describe(p *pairing, e estimate, prospective rowset.Marks, losses lossRange) Comparison {
	result := Comparison{
		Tag:               p.a.tag,
		Split:             p.a.split,
		A:                 p.a.side(p.inA),
		B:                 p.b.side(p.inB),
		Pairs:             e.N,
		Clusters:          e.Clusters,
		EffectiveClusters: eval.FigureOf(e.Effective),
		Difference:        eval.FigureOf(e.Mean),
		DecidedBy:         a.decidedBy(e),
		SE:                e.se,
		SECR1:             e.seCR1(),
		PValue:            e.pValue(),
		Interval:          losses.clipDifference(e.interval()),
		Bounds:            a.bounds(p, losses),
		Contributors:      a.contributors(p.differences),
	}
	result.Prospective = p.countGraded(prospective)
	result.Witnessed = p.countGraded(rowset.Witnessed)
	return result
}

func (a *analyser) contributors(differences []table.Point) []Contribution {
	most := []Contribution{}
	byWeight := func(x, y Contribution) int {
		return cmp.Or(cmp.Compare(math.Abs(y.Difference.Value), math.Abs(x.Difference.Value)), cmp.Compare(x.Question, y.Question))
	}
	weights := table.WeightsOf(a.rows, differences)
	whole, i := table.TotalWeight(len(differences), weights), 0
	for own := range table.Runs(differences, table.SameQuestion) {
		part := exact.Mean(own, table.ValueOf) * float64(len(own)) * weights.At(i) / whole
		i += len(own)
		if part == 0 {
			continue
		}
		next := Contribution{a.rows.Ledger.Key(own[0].Question), eval.FigureOf(part)}
		place, _ := slices.BinarySearchFunc(most, next, byWeight)
		most = slices.Insert(most, place, next)
		most = most[:min(len(most), maxContributors)]
	}
	return most
}
