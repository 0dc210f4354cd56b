package tournament

import (
	"math"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/store/record"
)

// tailMass is what the baseline gives to the numbers beyond an open bound.
const tailMass = 0.05

func takes(output record.Output, on record.QuestionType) bool {
	switch output := output.(type) {
	case record.Probability:
		return on == record.Binary
	case record.Distribution:
		return on == record.Categorical
	case record.CDF:
		return on == record.Numeric && len(output.Thresholds) > 1
	}
	return false
}

func isPeer(rows *rowset.Set, row *rowset.Row) bool {
	f := rows.Extra(row)
	return !row.Marks.Has(rowset.Aggregated) && (f == nil || f.Tags[imported.PeerTag] != imported.NoPeer)
}

func peerScale(q *record.Question) float64 {
	if q.Type == record.Numeric {
		return 50
	}
	return 100
}

// A verdict is the logarithm of the probability that a forecast gave to the answer, and its baseline score.
type verdict struct{ logP, baseline float64 }

func (r *round) judge(row *rowset.Row) verdict {
	rows, q := r.rows, &r.question
	answer := q.Outcome.Answer
	if q.Fields.Type == record.Binary {
		p := rows.Probability(row)
		if answer == record.No {
			p = 1 - p
		}
		return amongOptions(p, 2)
	}
	if cdf, isCDF := rows.Output(row).(record.CDF); isCDF {
		if number, isNumber := answer.(record.Number); isNumber && !r.Release.IsPast() {
			answer = snapToEdge(cdf.Thresholds, number)
		}
		p, uniform := massAt(cdf, answer, len(strings.Fields(q.Fields.Tags[imported.OpenBoundsTag])))
		return verdict{logP: math.Log(p), baseline: 50 * math.Log(p/uniform)}
	}
	distribution, _ := rows.Output(row).(record.Distribution)
	winners, _ := answer.(record.Labels)
	p, wasOffered := distribution[winners[0]]
	catchAll := q.Fields.Tags[imported.CatchAllTag]
	if catchAll == "" {
		return amongOptions(p, len(q.Fields.Labels))
	}
	if !wasOffered {
		p = distribution[catchAll]
	}
	return amongOptions(p, len(distribution))
}

func amongOptions(p float64, options int) verdict {
	logP := math.Log(p)
	return verdict{logP: logP, baseline: 100 * (1 + logP/math.Log(float64(max(options, 2))))}
}

// snapToEdge moves an answer onto an edge that it misses only by rounding, as the site does.
func snapToEdge(edges []float64, answer record.Number) record.Number {
	const tolerance = 1e-10 // of a bucket's width
	above, _ := slices.BinarySearch(edges, float64(answer))
	above = min(max(above, 1), len(edges)-1)
	for _, edge := range edges[above-1 : above+1] {
		if math.Abs(edge-float64(answer)) <= tolerance*(edges[above]-edges[above-1]) {
			return record.Number(edge)
		}
	}
	return answer
}

// massAt returns what a CDF, and the baseline, give to the bucket that holds an
// answer. A bucket includes its upper end, and the first its lower end too.
func massAt(cdf record.CDF, answer record.Answer, openBounds int) (p, uniform float64) {
	buckets := len(cdf.Thresholds) - 1
	var bucket int
	switch answer := answer.(type) {
	case record.Range:
		bucket, _ = slices.BinarySearch(cdf.Thresholds, answer.AtMost)
	case record.Number:
		var isOnEdge bool
		bucket, isOnEdge = slices.BinarySearch(cdf.Thresholds, float64(answer))
		if isOnEdge {
			bucket = max(bucket, 1)
		}
	}
	switch {
	case bucket == 0:
		return cdf.Probabilities[0], tailMass
	case bucket > buckets:
		return 1 - cdf.Probabilities[buckets], tailMass
	}
	return cdf.Probabilities[bucket] - cdf.Probabilities[bucket-1], (1 - tailMass*float64(min(openBounds, 2))) / float64(buckets)
}
