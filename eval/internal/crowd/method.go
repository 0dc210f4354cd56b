package crowd

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/rules"
)

// A method says how members' forecasts are combined.
type method struct {
	name     eval.AggregateMethod
	power    float64 // of logit-mean
	release  superseded.Release
	log, exp func(float64) float64
}

const methodsTake = "every method takes probabilities, all but recalibrated take distributions, and mean and median take quantiles and CDFs"

func parseMethod(name eval.AggregateMethod, release superseded.Release) (method, error) {
	const mostPower = 100
	m := method{name: name, power: 1, release: release, log: exact.Log, exp: exact.Exp}
	if release.IsPast() {
		m.log, m.exp = math.Log, math.Exp
	}
	if slices.Contains([]eval.AggregateMethod{eval.Mean, eval.Median, eval.LogitMean, eval.Recalibrated}, name) {
		return m, nil
	}
	digits, isLogit := strings.CutPrefix(string(name), string(eval.LogitMean)+":")
	if power, err := strconv.ParseFloat(digits, 64); isLogit && err == nil && 0 < power && power <= mostPower {
		m.name, m.power = eval.LogitMean, power
		return m, nil
	}
	return m, fmt.Errorf("%q is not mean, median, logit-mean, logit-mean:K with K above 0 and at most %d, or recalibrated", name, mostPower)
}

// takes reports whether the method can combine a row's output with others.
func (m method) takes(rows *rowset.Set, row *rowset.Row) bool {
	if row.IsBare() {
		return true // It is a probability.
	}
	isCentre := m.name == eval.Mean || m.name == eval.Median
	switch rules.FormOf(rows.Output(row)) {
	case rules.Probabilities:
		return true
	case rules.Distributions:
		return m.name != eval.Recalibrated
	case rules.Quantiles:
		return isCentre
	case rules.CDFs:
		return isCentre && !m.release.IsPast()
	}
	return false
}

// clip keeps a probability away from 0 and 1, whose infinite logits would outweigh every other member.
func clip(p float64) float64 { return min(max(p, 0.001), 0.999) }

func (m method) logit(p float64) float64    { return m.log(clip(p) / (1 - clip(p))) }
func (m method) logistic(x float64) float64 { return 1 / (1 + m.exp(-x)) }

// tidy removes the rounding error that logarithms leave in a probability. Members who
// all say 0.9 then give exactly 0.9, and not a number in the calibration bin below.
func (m method) tidy(p float64) float64 {
	const scale = 1e12
	if m.release.IsPast() || p != clip(p) {
		return p
	}
	return math.Round(p*scale) / scale
}

// A centre keeps the mean or the median of the members' values as they come and go.
type centre interface {
	Add(seat int, x float64)
	Remove(seat int, x float64)
	Centre() float64
}

func (m method) newCentre() centre {
	switch {
	case m.name == eval.Median:
		return new(median)
	case m.release.IsPast():
		return new(superseded.PlainMean)
	}
	return new(mean)
}

type mean struct{ sum exact.Sum }

func (m *mean) Add(_ int, x float64)    { m.sum.Add(x) }
func (m *mean) Remove(_ int, x float64) { m.sum.Remove(x) }
func (m *mean) Centre() float64         { return m.sum.Mean() }

// A median sorts its values when it first needs their order, and keeps them sorted from then on.
type median struct {
	values   []float64
	isSorted bool
}

func (m *median) sort() {
	if !m.isSorted {
		slices.Sort(m.values)
		m.isSorted = true
	}
}

func (m *median) Add(_ int, x float64) {
	i := len(m.values)
	if m.isSorted {
		i, _ = slices.BinarySearch(m.values, x)
	}
	m.values = slices.Insert(m.values, i, x)
}

func (m *median) Remove(_ int, x float64) {
	m.sort()
	i, _ := slices.BinarySearch(m.values, x)
	m.values = slices.Delete(m.values, i, i+1)
}

func (m *median) Centre() float64 {
	m.sort()
	n := len(m.values)
	return m.values[(n-1)/2]/2 + m.values[n/2]/2
}
