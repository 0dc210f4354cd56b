package metaculus

import (
	"math"
	"slices"

	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/record"
)

// The export cuts the edges of a date question's buckets to days, and gives its answer
// to the second. So an answer on an edge's day may be on either side of it. What settles
// that is each forecast's "Probability of Resolution": the mass of the answer's bucket.
//
// Bucket i lies between the edges i−1 and i. The first and the last are beyond the bounds.

const secondsPerDay = 24 * 60 * 60

// placeDates lists the buckets in which the answer may be, and makes the edges rise.
func (asked *question) placeDates(r row) {
	days := asked.edges
	if t, err := format.Scalar(r.Text("Resolution")).Time("Resolution", r.At); err == nil && !t.IsZero() && len(days) > 1 {
		answer := float64(t.Earliest().Unix())
		for i := range len(days) + 1 {
			isClosed := (i == 0 && !r.Truth("Open Lower Bound")) || (i == len(days) && !r.Truth("Open Upper Bound"))
			if !isClosed && (i == 0 || days[i-1] <= answer) && (i == len(days) || answer < days[i]+secondsPerDay) {
				asked.buckets = append(asked.buckets, i)
			}
		}
	}
	// In a range of under 200 days, several edges share a day. They are spread evenly over it.
	for first := 0; first < len(days); {
		n := 1
		for first+n < len(days) && days[first+n] == days[first] {
			n++
		}
		for i := 1; i < n; i++ {
			days[first+i] += float64(i * secondsPerDay / n)
		}
		first += n
	}
}

// narrowBuckets keeps the buckets to which a forecast gives the mass that the site says it gave the answer.
func (asked *question) narrowBuckets(cdf record.CDF, mass *float64) {
	if mass == nil || len(asked.buckets) < 2 {
		return
	}
	sums := slices.Concat([]float64{0}, cdf.Probabilities, []float64{1})
	fitting := slices.DeleteFunc(slices.Clone(asked.buckets), func(i int) bool { return math.Abs(sums[i+1]-sums[i]-*mass) > 1e-9 })
	if len(fitting) > 0 {
		asked.buckets = fitting
	}
}

// answerAt returns a number as the answer, unless our edges would put it in another
// bucket than the site's. The answer is then that bucket, which is all that a score needs.
func (asked *question) answerAt(x float64) record.Answer {
	ours, isOnEdge := slices.BinarySearch(asked.edges, x)
	if isOnEdge {
		ours = max(ours, 1) // The first bucket includes its lower end.
	}
	if asked.buckets == nil || slices.Contains(asked.buckets, ours) {
		return record.Number(x)
	}
	nearest := slices.MinFunc(asked.buckets, func(a, b int) int { return max(a-ours, ours-a) - max(b-ours, ours-b) })
	ends := slices.Concat([]float64{math.Inf(-1)}, asked.edges, []float64{math.Inf(1)})
	return record.Range{Above: ends[nearest], AtMost: ends[nearest+1]}
}
