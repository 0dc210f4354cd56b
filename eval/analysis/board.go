package analysis

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/fit"
	"github.com/scorebook/scorebook/eval/internal/parallel"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// A board is one target's leaderboard in the making. Its slices follow the table's groups.
type board struct {
	summariser
	spec             LeaderboardSpec
	byQuestion       table.View
	scoredQuestions  func(*table.Group) int // of its split, whether or not the pick uses them
	difficulty       []float64              // by question, less the mean of its league's
	weights          rowset.Weights         // by question, balanced over all that are picked
	places           []Place
	rarities         []rarity
	byRelative       bool
	isAdjusted       bool // whether the places have adjusted scores
	hasIntervals     []bool
	hasUnusualLevels []bool
	// beats says, for each group, which others it has the lower loss than on their shared questions.
	beats [][]int32
	order []int // of the groups, from the top
}

// fit fits the difficulties, and gives each group its summary and its ranks.
func (b *board) fit(ctx context.Context) (err error) {
	t := b.table
	b.byQuestion = t.ByQuestion(table.EachPoint)
	b.places, b.rarities = make([]Place, len(t.Groups)), make([]rarity, len(t.Groups))
	b.weighQuestions()
	leagues := findLeagues(t.Groups, b.byQuestion)
	b.byRelative = t.HasUnits() && !b.losses().signed()
	if b.isAdjusted = !b.byRelative || b.release.IsPast(); b.isAdjusted {
		design := fit.Design{Table: t, ByQuestion: b.byQuestion, Weights: b.weights, Unguided: b.release == superseded.First}
		if b.difficulty, err = design.Difficulties(ctx, leagues); err != nil {
			return err
		}
	}
	if err := parallel.Each(ctx, len(t.Groups), func(i int) { b.place(i, leagues[i]) }); err != nil {
		return err
	}
	b.hasUnusualLevels = b.findUnusualLevels()
	b.warnOfUnranked()
	if b.byRelative {
		if err := b.addRelativeSkill(ctx, nil); err != nil {
			return err
		}
		// Past releases fell back on the adjusted score.
		b.byRelative = !b.isAdjusted || !slices.ContainsFunc(b.places, func(p Place) bool { return p.N > 0 && !p.Relative.Defined })
	}
	b.rank()
	return nil
}

func (b *board) weighQuestions() {
	questions := b.byQuestion.Questions
	for i, weight := range b.rows.WeightsOf(len(questions), func(i int) int32 { return questions[i] }) {
		if b.weights == nil {
			b.weights = make(rowset.Weights, b.rows.Ledger.Len())
		}
		b.weights[questions[i]] = weight
	}
	// The fit's thresholds are made for weights whose mean is 1.
	floats.Scale(float64(len(questions))/table.TotalWeight(len(questions), b.weights), b.weights)
}

func (b *board) weight(question int32) float64 { return b.weights.At(int(question)) }

// weightsOf returns the points' weights in the fit, which are the same for every group.
func (b *board) weightsOf(points []table.Point) rowset.Weights {
	if b.weights == nil {
		return nil
	}
	weights := make(rowset.Weights, len(points))
	for i, p := range points {
		weights[i] = b.weight(p.Question)
	}
	return weights
}

// adjusted returns a group's points with each question's difficulty taken out.
func (b *board) adjusted(g *table.Group) []table.Point {
	points := slices.Clone(g.Points)
	for i := range points {
		points[i].Value -= b.difficulty[points[i].Question]
	}
	return points
}

func (b *board) place(i, league int) {
	g, p := b.table.Groups[i], &b.places[i]
	p.Summary, b.rarities[i] = b.summarize(g)
	p.League = league
	if b.isAdjusted {
		p.Adjusted = eval.FigureOf(table.WeightedMean(b.adjusted(g), b.weightsOf(g.Points)))
	}
	answered := 0
	for range table.Runs(g.Points, table.SameQuestion) {
		answered++
	}
	p.Answered = ratio(float64(answered), float64(b.scoredQuestions(g)))
}

// warnOfUnranked says nothing of leagues that differ in their tags, since those were asked to be apart.
func (b *board) warnOfUnranked() {
	if b.release == superseded.First {
		return
	}
	mainLeague := map[string]int{} // by tag
	for i := range b.places {
		if p := &b.places[i]; p.League > 0 {
			mainLeague[p.Tag] = min(cmp.Or(mainLeague[p.Tag], p.League), p.League)
		}
	}
	for i := range b.places {
		switch p := &b.places[i]; {
		case p.N > 0 && p.N < b.spec.MinN:
			p.warnOfNoRank("not ranked: n is %d, under the minimum of %d", p.N, b.spec.MinN)
		case p.N > 0 && p.Answered.Value < b.spec.MinShare:
			p.warnOfNoRank("not ranked: the share of questions answered is under the minimum of %v", b.spec.MinShare)
		case b.hasUnusualLevels[i]:
			p.warnOfNoRank("not ranked: its forecasts do not give the same levels as most of the others")
		case p.League > mainLeague[p.Tag]:
			p.warnOfNoRank("ranked in a separate league, because it shares no question with anyone in the largest league")
		}
	}
}

func (p *Place) warnOfNoRank(format string, args ...any) {
	(*warnings)(&p.Warnings).add(Unranked, format, args...)
}

func (b *board) warnAll(warning Warning) {
	for i := range b.places {
		b.places[i].Warnings = append(b.places[i].Warnings, warning)
	}
}

// inOrder returns the places split by split, and numbers each split's leagues from 1.
func (b *board) inOrder() []Place {
	places := make([]Place, len(b.places))
	for rank, i := range b.order {
		places[rank] = b.places[i]
	}
	if b.release.IsPast() {
		return places
	}
	slices.SortStableFunc(places, func(x, y Place) int { return cmp.Compare(x.Tag, y.Tag) })
	for split := range table.Runs(places, func(x, y Place) bool { return x.Tag == y.Tag }) {
		leagues := []int{0}
		for i := range split {
			leagues = append(leagues, split[i].League)
		}
		leagues = slices.Compact(slices.Sorted(slices.Values(leagues)))
		for i := range split {
			split[i].League, _ = slices.BinarySearch(leagues, split[i].League)
		}
	}
	return places
}
