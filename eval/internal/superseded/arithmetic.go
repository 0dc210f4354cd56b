package superseded

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/stat"
)

// NoiseFloor is the floor of ECE in calibration-v1, which draws each event apart.
func NoiseFloor(bins [][]stat.Event, n int, seed uint32) float64 {
	draws := stat.FloorDraws(n)
	random := rand.NewPCG(uint64(seed), 1)
	gaps := 0.0
	for range draws {
		for _, events := range bins {
			surplus := 0.0
			for _, e := range events {
				surplus += stat.Indicator(float64(random.Uint64()>>11) < e.P*(1<<53)) - e.P
			}
			gaps += math.Abs(surplus)
		}
	}
	return gaps / float64(draws) / float64(n)
}

// MaxAggregateWork bounds the members' forecasts that the second release
// combined for an aggregate that is made again at each change.
const MaxAggregateWork = 200_000_000

// A PlainMean is an aggregate's mean as the second release took it. It adds in
// the order of the members' seats, and rounds at each step.
type PlainMean struct {
	seats  []int
	values []float64
}

// Add takes the value of the member in a seat.
func (m *PlainMean) Add(seat int, x float64) {
	i, _ := slices.BinarySearch(m.seats, seat)
	m.seats = slices.Insert(m.seats, i, seat)
	m.values = slices.Insert(m.values, i, x)
}

// Remove undoes Add.
func (m *PlainMean) Remove(seat int, _ float64) {
	i, _ := slices.BinarySearch(m.seats, seat)
	m.seats = slices.Delete(m.seats, i, i+1)
	m.values = slices.Delete(m.values, i, i+1)
}

// Centre returns the mean.
func (m *PlainMean) Centre() float64 {
	sum := 0.0
	for _, x := range m.values {
		sum += x
	}
	return sum / float64(len(m.values))
}
