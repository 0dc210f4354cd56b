package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/saved"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

const (
	defaultResamples = 10_000
	minResamples     = 100
	maxResamples     = 1_000_000
	maxCompared      = 50
	maxContributors  = 5
)

// A ComparisonSpec says whom to compare.
type ComparisonSpec struct {
	// Names holds two or more forecasters. A name that is no forecaster's is
	// taken as a family's, and with Families every name is.
	Names     []string `json:"names"`
	Families  bool     `json:"families,omitzero"`
	Pick      Pick     `json:"pick"`
	Seed      uint32   `json:"seed"`               // of the bootstrap
	Resamples int      `json:"resamples,omitzero"` // the default is 10,000

	v1 bool
}

// A Comparison sets two forecasters or families side by side, on the questions
// that both have scored.
type Comparison struct {
	A           Side `json:"a"`
	B           Side `json:"b"`
	Pairs       int  `json:"pairs"`
	Prospective int  `json:"prospective"` // pairs in which both sides are prospective
	Witnessed   int  `json:"witnessed"`   // pairs in which both sides are witnessed
	Clusters    int  `json:"clusters"`
	// EffectiveClusters is how many equal clusters would be worth as much.
	EffectiveClusters eval.Figure `json:"effective_clusters"`

	Difference eval.Figure `json:"difference"` // loss(A) − loss(B): below zero, A is better
	// SE is the jackknife over clusters. On binary questions it is no less than
	// the forecasts imply, whether or not the rare answers have come.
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
	return figuresOf(ctx, report, spec)
}

// Descriptor implements [Spec].
func (s ComparisonSpec) Descriptor() rules.Descriptor {
	if s.v1 {
		return comparisonV1
	}
	return comparisonV2
}

func (s ComparisonSpec) records(ctx context.Context, report *eval.Report) ([]record.Record, error) {
	return recordsOf(ctx, report, s)
}

func (s ComparisonSpec) stored(comparisons []Comparison, basis Basis) (record.Body, error) {
	if s.v1 {
		return saved.As[[]storedComparisonV1](comparisons)
	}
	return storeWithBasis[storedComparisonV2](comparisons, basis)
}

func (s ComparisonSpec) run(ctx context.Context, a *analyser) ([]Comparison, Basis, error) {
	if n := len(s.Names); n < 2 || n > maxCompared || len(sortedSet(s.Names)) != n {
		return nil, Basis{}, fmt.Errorf("a comparison needs from 2 to %d different names", maxCompared)
	}
	s.Resamples = cmp.Or(s.Resamples, defaultResamples)
	if s.Resamples < minResamples || s.Resamples > maxResamples {
		return nil, Basis{}, errors.New("the bootstrap needs from 100 to 1,000,000 resamples")
	}
	c, err := a.newContest(ctx, s.Names, s.Families, s.Pick)
	if err != nil {
		return nil, Basis{}, err
	}
	if s.v1 {
		comparisons, err := s.compareV1(ctx, c)
		return comparisons, Basis{}, err
	}
	return s.compare(ctx, c)
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (s ComparisonSpec) compare(ctx context.Context, c *contest) ([]Comparison, Basis, error) {
	asPlanned := c.plan().fitsContest(c)
	whole := c.basis(asPlanned, c.members()...)
	tests, err := c.test(ctx)
	if err != nil {
		return nil, whole, err
	}
	tried, err := c.try(ctx, c.alternativesThatMayMatter(whole.Confirmatory))
	if err != nil {
		return nil, whole, err
	}
	comparisons := make([]Comparison, len(tests))
	for i, t := range tests {
		if comparisons[i], err = s.detail(ctx, c, t); err != nil {
			return nil, whole, err
		}
		comparisons[i].Basis = c.basis(asPlanned, t.a.member, t.b.member)
		comparisons[i].add(c.verdictFindings(t, i, tried)...)
		comparisons[i].Conclusion = conclusion(t, &comparisons[i])
		whole.add(comparisons[i].Findings...)
	}
	return comparisons, whole, nil
}

// detail returns all that a comparison says besides its basis and conclusion.
func (s ComparisonSpec) detail(ctx context.Context, c *contest, t *test) (_ Comparison, err error) {
	p := c.pair(t.a, t.b)
	w := slices.Clone(t.warnings)
	result := c.describe(p, t.estimate, rowset.Prospective, c.losses())
	result.HolmPValue, result.Better = t.holm, t.better
	if t.Clusters >= minClusters && t.Infinite == 0 {
		result.Anytime = c.anytime(c.stepsByCluster(p), alpha, &w)
	}
	if t.se.Defined && t.se.Value > 0 {
		result.Detectable, result.QuestionsNeeded = t.power()
		if result.Bootstrap, err = c.expandedBootstrap(ctx, p.differences, t.estimate, s.Resamples, s.Seed); err != nil {
			return result, err
		}
	}
	for _, side := range []*comparedGroup{t.a, t.b} {
		own := pickWarnings(side.table, side.group, c.pick)
		if !c.losses().signed() {
			c.checkLeakage(side.group, side.group.Prospective, &own)
		}
		w.addAbout(side.name, own)
	}
	if mixesLevels(t.a.table.Set, t.b.table.Set) {
		warnOfMixedLevels(&w)
	}
	result.Warnings = w
	return result, nil
}

// describe returns the part of a comparison that every method shares.
func (c *contest) describe(p *pairing, e estimate, prospective rowset.Marks, losses lossRange) Comparison {
	result := Comparison{
		A:                 p.a.side(c.pick, p.inA),
		B:                 p.b.side(c.pick, p.inB),
		Pairs:             e.N,
		Clusters:          e.Clusters,
		EffectiveClusters: eval.FigureOf(e.Effective),
		Difference:        eval.FigureOf(e.Mean),
		SE:                e.se,
		SECR1:             e.seCR1(),
		PValue:            e.pValue(),
		Interval:          e.interval().within(losses.least-losses.greatest, losses.greatest-losses.least),
		Bounds:            c.bounds(p, losses),
		Contributors:      c.contributors(p.differences),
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
