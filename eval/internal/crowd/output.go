package crowd

import (
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/store/record"
)

// A column combines the members' numbers for one part of an output: the
// probability, one label, or one level.
type column struct {
	centre
	givers int // the members who give that part themselves
}

// A level is that of a quantile, or the threshold of a CDF.
type level struct {
	at    float64
	ofCDF bool
}

// curveOf returns the levels of quantiles or of a CDF, and the value at each.
func curveOf(output record.Output) (levels, values []float64, isCDF bool) {
	if cdf, isCDF := output.(record.CDF); isCDF {
		return cdf.Thresholds, cdf.Probabilities, true
	}
	quantiles, _ := output.(record.Quantiles)
	return quantiles.Levels, quantiles.Values, false
}

// countOutputs is the part of [panel.count] that concerns the numbers.
func (p *panel) countOutputs(seat, sign int) {
	votes := p.seats[seat]
	switch p.question.Fields.Type {
	case record.Binary:
		x := p.meanOf(votes, p.rows.Probability)
		if p.name == eval.LogitMean {
			x = p.logit(x)
		}
		p.tally(0, seat, x, sign).givers += sign
	case record.Categorical:
		for k, label := range p.question.Fields.Labels {
			p.countLabel(k, label, seat, sign)
		}
	case record.Numeric:
		levels, _, isCDF := curveOf(p.rows.Output(&p.rows.Rows[votes[0].row]))
		for _, at := range levels {
			p.countLevel(level{at, isCDF}, seat, sign)
		}
	}
}

// meanOf returns a member's number: the mean over its samples of the mean over each one's votes.
func (p *panel) meanOf(votes []vote, value func(*rowset.Row) float64) float64 {
	total, samples := 0.0, 0.0
	for tied := range table.Runs(votes, func(a, b vote) bool { return a.sample == b.sample }) {
		sum := 0.0
		for _, v := range tied {
			sum += value(&p.rows.Rows[v.row])
		}
		total += sum / float64(len(tied))
		samples++
	}
	return total / samples
}

// tally adds a member's number to the k-th column, or takes it away.
func (p *panel) tally(k, seat int, x float64, sign int) *column {
	if k == len(p.columns) {
		p.columns = append(p.columns, column{centre: p.newCentre()})
	}
	if sign > 0 {
		p.columns[k].Add(seat, x)
	} else {
		p.columns[k].Remove(seat, x)
	}
	return &p.columns[k]
}

// countLabel gives a label that a member was not offered the probability of the
// question's catch-all, as that member's own score does.
func (p *panel) countLabel(k int, label string, seat, sign int) {
	catchAll := p.question.Fields.Tags[imported.CatchAllTag]
	isGiven := false
	x := p.meanOf(p.seats[seat], func(row *rowset.Row) float64 {
		distribution, _ := p.rows.Output(row).(record.Distribution)
		share, wasOffered := distribution[label]
		if !wasOffered && catchAll != "" && !p.release.IsPast() {
			return distribution[catchAll]
		}
		isGiven = true
		return share
	})
	if p.name == eval.LogitMean {
		x = p.log(clip(x))
	}
	if own := p.tally(k, seat, x, sign); isGiven {
		own.givers += sign
	}
}

func (p *panel) countLevel(l level, seat, sign int) {
	isGiven := true
	x := p.meanOf(p.seats[seat], func(row *rowset.Row) float64 {
		levels, values, isCDF := curveOf(p.rows.Output(row))
		i, found := slices.BinarySearch(levels, l.at)
		if !found || isCDF != l.ofCDF {
			isGiven = false
			return 0
		}
		return values[i]
	})
	if !isGiven || math.IsInf(x, 0) {
		return
	}
	if p.levels == nil {
		p.levels = map[level]int{}
	}
	if _, known := p.levels[l]; !known {
		p.levels[l] = len(p.columns)
	}
	p.tally(p.levels[l], seat, x, sign).givers += sign
}

// output returns the aggregate's output, given that of one of the votes.
func (p *panel) output(example record.Output) record.Output {
	switch {
	case p.standing == 1 && p.power == 1 && !p.release.IsPast():
		return example
	case p.question.Fields.Type == record.Categorical:
		return p.distribution()
	case p.question.Fields.Type == record.Numeric:
		return p.curve(example)
	case p.name == eval.LogitMean:
		return record.Probability(p.tidy(p.logistic(p.power * p.columns[0].Centre())))
	}
	return record.Probability(p.columns[0].Centre())
}

func (p *panel) distribution() record.Output {
	combined := record.Distribution{}
	total := 0.0
	for k, label := range p.question.Fields.Labels {
		if p.columns[k].givers == 0 {
			continue
		}
		share := p.columns[k].Centre()
		if p.name == eval.LogitMean {
			share = p.exp(p.power * share)
		}
		combined[label] = share
		total += share
	}
	if total == 0 {
		return record.Abstention("every label's median is zero")
	}
	for label, share := range combined {
		combined[label] = p.tidy(share / total)
	}
	return combined
}

// curve combines the levels that every member gives.
func (p *panel) curve(example record.Output) record.Output {
	var shared, values []float64
	levels, _, isCDF := curveOf(example)
	for _, at := range levels {
		if k, known := p.levels[level{at, isCDF}]; known && p.columns[k].givers == p.members {
			shared = append(shared, at)
			values = append(values, p.columns[k].Centre())
		}
	}
	switch {
	case shared == nil:
		return record.Abstention("the members share no level")
	case isCDF:
		return record.CDF{Thresholds: shared, Probabilities: values}
	}
	return record.Quantiles{Levels: shared, Values: values}
}
