package analysis_test

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/store/record"
)

// fullRuns is how many runs stand behind the figures in doc/statistics.md. Fewer
// are given two standard errors of slack.
const fullRuns = 4000

var runs = flag.Int("runs", 100, "of each simulated design")

// A design says how questions and forecasts come about.
type design struct {
	name     string
	clusters []int     // their sizes
	rate     float64   // of a rare event; without one, the truth is uniform on 0.2 to 0.8
	noises   []float64 // each forecaster's on a question; the default is two of 0.1
	skips    float64   // the share of questions that each forecaster leaves out
	repeats  int       // further forecasts of each question
}

func sizes(count, size int) []int { return slices.Repeat([]int{size}, count) }

func harmonic() (all []int) {
	for k := 1; k <= 40; k++ {
		all = append(all, 60/k)
	}
	return all
}

// nullDesigns have two forecasters of equal skill.
var nullDesigns = []design{
	{name: "100 independent", clusters: sizes(100, 1)},
	{name: "30 clusters of 5", clusters: sizes(30, 5)},
	{name: "10 clusters of 5", clusters: sizes(10, 5)},
	{name: "5 clusters of 20", clusters: sizes(5, 20)},
	{name: "one of 100, five of 4", clusters: append(sizes(5, 4), 100)},
	{name: "one of 100, 49 of 2", clusters: append(sizes(49, 2), 100)},
	{name: "one of 50, 49 of 2", clusters: append(sizes(49, 2), 50)},
	{name: "40 of size 60 over k", clusters: harmonic()},
	{name: "rare, 100 at 1%", clusters: sizes(100, 1), rate: 0.01},
	{name: "rare, 300 at 2%", clusters: sizes(300, 1), rate: 0.02},
	{name: "rare, 200 at 8%", clusters: sizes(200, 1), rate: 0.08},
}

// A drawn question has each forecaster's probability, or NaN where it skipped.
type drawn struct {
	cluster       int
	probabilities []float64
	outcome       float64
}

func (d design) draw(random *rand.Rand) (questions []drawn) {
	noises := d.noises
	if noises == nil {
		noises = []float64{0.1, 0.1}
	}
	isClustered := slices.Max(d.clusters) > 1
	for cluster, size := range d.clusters {
		sharedDraw := random.Float64()
		leans := make([]float64, len(noises))
		for f := range leans {
			if isClustered {
				leans[f] = 0.15 * random.NormFloat64()
			}
		}
		for range size {
			q := drawn{cluster: cluster}
			truth := 0.2 + 0.6*random.Float64()
			for f, noise := range noises {
				p := min(max(truth+leans[f]+noise*random.NormFloat64(), 0.01), 0.99)
				if random.Float64() < d.skips {
					p = math.NaN()
				}
				q.probabilities = append(q.probabilities, p)
			}
			if d.rate > 0 {
				truth = 2 * d.rate * random.Float64()
				q.probabilities = []float64{0.2 * truth, 1.8 * truth}
			}
			if draw := []float64{sharedDraw, random.Float64()}[random.IntN(2)]; draw < truth {
				q.outcome = 1
			}
			questions = append(questions, q)
		}
	}
	return questions
}

// trueLosses returns each forecaster's expected Brier loss, and the base rate's, from many draws.
func (d design) trueLosses() (losses []float64, baseRate float64) {
	random := rand.New(rand.NewPCG(9, 9))
	d.skips = 0
	var n, yes float64
	for n < 1000*float64(max(*runs, 200)) {
		for _, q := range d.draw(random) {
			if losses == nil {
				losses = make([]float64, len(q.probabilities))
			}
			for f, p := range q.probabilities {
				losses[f] += (p - q.outcome) * (p - q.outcome)
			}
			n++
			yes += q.outcome
		}
	}
	for f := range losses {
		losses[f] /= n
	}
	return losses, yes / n * (1 - yes/n)
}

func (d design) evaluate(t *testing.T, questions []drawn) *eval.Report {
	var records []record.Record
	for i, drawn := range questions {
		q := record.Question{Key: fmt.Sprint(i), Cluster: fmt.Sprint(drawn.cluster)}
		id := q.ID()
		records = append(records, q, record.Outcome{Question: id, Answer: record.Number(drawn.outcome)})
		for f, p := range drawn.probabilities {
			for day := 0; day <= d.repeats && !math.IsNaN(p); day++ {
				records = append(records, record.Forecast{
					Question: id, Forecaster: fmt.Sprint("f", f), IssuedAt: record.Day(2025, time.January, 1+day), Output: record.Probability(p),
				})
			}
		}
	}
	return evaluateRecords(t, lenient, records...)
}

// A scorecard counts how often each claim was made, and how often it was wrong.
type scorecard map[string]*[2]int

func (s scorecard) claim(name string, isWrong bool) {
	if s[name] == nil {
		s[name] = new([2]int)
	}
	s[name][0]++
	if isWrong {
		s[name][1]++
	}
}

// covers counts an interval, unless it is withheld.
func (s scorecard) covers(name string, i analysis.Interval, truth float64) {
	if i[0].Defined {
		s.claim(name, truth < i[0].Value || truth > i[1].Value)
	}
}

// check holds verdicts to 6% wrong, and intervals to 7% of the times that they
// were printed. One that is mostly withheld is printed only on odd samples, so
// it is held to 7% of the runs.
func (s scorecard) check(t *testing.T, runs int) { s.checkWithin(t, runs, 0) }

// checkWithin allows each claim to be wrong at least so often.
func (s scorecard) checkWithin(t *testing.T, runs int, allowed float64) {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		made, wrong := float64(s[name][0]), float64(s[name][1])
		if made < float64(runs)/2 {
			made = float64(runs)
		}
		limit := 0.07
		if strings.HasPrefix(name, "verdict") {
			limit = 0.06
		}
		limit = max(limit, allowed)
		if made < fullRuns {
			limit += 2 * math.Sqrt(limit*(1-limit)/made)
		}
		lines = append(lines, fmt.Sprintf("%s %.1f%% of %.0f", name, 100*wrong/made, made))
		if wrong/made > limit {
			t.Errorf("%s is wrong in %.0f of %.0f", name, wrong, made)
		}
	}
	t.Log("wrong:", strings.Join(lines, "; "))
}

func simulate(t *testing.T, designs []design, prepare func(design) func(*testing.T, *eval.Report, scorecard)) {
	for i, d := range designs {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			random, card, run := rand.New(rand.NewPCG(uint64(i), 1)), scorecard{}, prepare(d)
			for range *runs {
				run(t, d.evaluate(t, d.draw(random)), card)
			}
			card.check(t, *runs)
		})
	}
}

var pair = analysis.ComparisonSpec{Names: []string{"f0", "f1"}, Resamples: 1000}

func TestVerdictsAndIntervalsHoldTheirLevel(t *testing.T) {
	simulate(t, nullDesigns, func(d design) func(*testing.T, *eval.Report, scorecard) {
		losses, baseRate := d.trueLosses()
		return func(t *testing.T, report *eval.Report, card scorecard) {
			ctx := t.Context()
			c := must(analysis.Compare(ctx, report, pair))[0]
			card.claim("verdict", c.Better != "")
			card.covers("difference", c.Interval, 0)
			card.covers("bootstrap", c.Bootstrap, 0)
			card.covers("anytime", c.Anytime, 0)
			card.covers("skill against another", must(analysis.Summarize(ctx, report, analysis.SummarySpec{Baseline: "f1"}))[0].SkillInterval, 0)
			card.covers("skill against the base rate", must(analysis.Summarize(ctx, report, analysis.SummarySpec{Baseline: analysis.BaseRate}))[0].SkillInterval, 1-losses[0]/baseRate)
			for _, p := range must(figures(ctx, report, analysis.LeaderboardSpec{})) {
				truth := losses[p.Forecaster[1]-'0']
				card.covers("mean", p.Interval, truth)
				card.covers("skill", p.SkillInterval, 1-truth/0.25)
				card.covers("adjusted", p.AdjustedInterval, truth)
				card.covers("relative", p.RelativeInterval, 1)
				if p.Forecaster == "f0" { // Of two equals, either may be called the first.
					card.covers("rank", p.RankInterval, 1)
				}
				if p.Interval[0].Value < 0 {
					t.Fatalf("a mean's interval is %v", p.Interval)
				}
			}
		}
	})
}

func TestLeaderboardsWithGapsHoldTheirLevel(t *testing.T) {
	noises := []float64{0.05, 0.1, 0.15, 0.2, 0.25, 0.3}
	simulate(t, []design{
		{name: "100 independent, half skipped", clusters: sizes(100, 1), noises: noises, skips: 0.5},
		{name: "300 independent, most skipped", clusters: sizes(300, 1), noises: noises, skips: 0.8},
		{name: "30 clusters of 5, a third skipped", clusters: sizes(30, 5), noises: noises, skips: 0.3},
		{name: "40 unequal, a third skipped", clusters: harmonic(), noises: noises, skips: 0.3},
	}, func(d design) func(*testing.T, *eval.Report, scorecard) {
		losses, _ := d.trueLosses()
		meanLog := 0.0
		for _, loss := range losses {
			meanLog += math.Log(loss) / float64(len(losses))
		}
		return func(t *testing.T, report *eval.Report, card scorecard) {
			places := must(figures(t.Context(), report, analysis.LeaderboardSpec{}))
			shares := 0.0
			for _, p := range places {
				f := int(p.Forecaster[1] - '0')
				card.covers("adjusted", p.AdjustedInterval, losses[f])
				card.covers("relative", p.RelativeInterval, losses[f]/math.Exp(meanLog))
				card.covers("rank", p.RankInterval, float64(f+1))
				shares += p.FirstPlaceShare.Value
			}
			card.claim("verdict that the ranks are contradicted", found(places[0].Findings, analysis.RankContradicted))
			if places[0].FirstPlaceShare.Defined && math.Abs(shares-1) > 1e-9 {
				t.Fatalf("the shares of first place add up to %v", shares)
			}
		}
	})
}

func TestRepeatsAreNoNewEvidence(t *testing.T) {
	// A forecaster with no noise is calibrated.
	repeated := design{name: "ten repeats", clusters: sizes(100, 1), noises: []float64{0, 0}, repeats: 9}
	var ece, floor float64
	t.Cleanup(func() {
		if t.Logf("ECE is %.2f times its floor", ece/floor); math.Abs(ece/floor-1) > 0.1 {
			t.Fail()
		}
	})
	simulate(t, []design{repeated}, func(design) func(*testing.T, *eval.Report, scorecard) {
		return func(t *testing.T, report *eval.Report, card scorecard) {
			c := must(figures(t.Context(), report, analysis.CalibrationSpec{Grouping: analysis.Grouping{Pick: analysis.All}}))[0]
			for _, bin := range c.Bins {
				card.covers("bin", bin.Interval, bin.Probability.Value)
			}
			ece += c.ECE.Value
			floor += c.ECEFloor.Value
		}
	})
}

func TestRepeatsKeepAComparisonsLevel(t *testing.T) {
	simulate(t, []design{{name: "ten repeats", clusters: sizes(100, 1), repeats: 9}}, func(design) func(*testing.T, *eval.Report, scorecard) {
		return func(t *testing.T, report *eval.Report, card scorecard) {
			spec := pair
			spec.Pick = analysis.All
			c := must(analysis.Compare(t.Context(), report, spec))[0]
			card.claim("verdict", c.Better != "")
			card.covers("anytime", c.Anytime, 0)
			card.covers("bootstrap", c.Bootstrap, 0)
		}
	})
}

func TestPowerIsKeptAndForetold(t *testing.T) {
	t.Parallel()
	d := design{clusters: sizes(200, 1), noises: []float64{0.1, 0.25}}
	losses, _ := d.trueLosses()
	gap := losses[1] - losses[0]
	random := rand.New(rand.NewPCG(5, 5))
	var now, before, detectable float64
	for range *runs {
		report := d.evaluate(t, d.draw(random))
		c := must(analysis.Compare(t.Context(), report, pair))[0]
		now += indicator(c.Better == "f0")
		before += indicator(c.Difference.Value/c.SECR1.Value < -1.972) // This is Student's t on 199 degrees.
		detectable += c.Detectable.Value / float64(*runs)
	}
	n := float64(*runs)
	slack := 2 * math.Sqrt(0.02/n) * indicator(*runs < fullRuns)
	if t.Logf("power %.1f%%, and by CR1 %.1f%%", 100*now/n, 100*before/n); (before-now)/n > 0.02+slack {
		t.Fail()
	}

	// So many questions make the true difference the least that is detectable.
	d.clusters = sizes(int(200*detectable*detectable/(gap*gap)), 1)
	detected := 0.0
	for range *runs {
		detected += indicator(must(analysis.Compare(t.Context(), d.evaluate(t, d.draw(random)), pair))[0].Better == "f0")
	}
	if t.Logf("on %d questions it is detected %.1f%% of the time", len(d.clusters), 100*detected/n); math.Abs(detected/n-0.8) > 0.03+2*math.Sqrt(0.16/n) {
		t.Fail()
	}
}

func TestLookingEveryTwentyQuestionsKeepsTheAnytimeLevel(t *testing.T) {
	t.Parallel()
	d, random, card := design{clusters: sizes(200, 1)}, rand.New(rand.NewPCG(6, 6)), scorecard{}
	for range *runs / 4 {
		questions, missed := d.draw(random), false
		for n := 20; n <= len(questions); n += 20 {
			always := must(analysis.Compare(t.Context(), d.evaluate(t, questions[:n]), pair))[0].Anytime
			missed = missed || always[0].Value > 0 || always[1].Value < 0
		}
		card.claim("verdict at any look", missed)
	}
	card.check(t, *runs/4)
}

func indicator(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
