package record

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

// Limits on a numeric output.
const (
	MaxLevels = 10_000 // of quantiles, and thresholds of a CDF
	MaxDraws  = 100_000
)

// These outputs forecast a number. Their form is part of the forecast's slot, and so is a
// central interval's level. So a forecaster can give, say, both quantiles and a mean at one time.
type (
	// Quantiles give a value at each level. The levels rise, from 0 to 1. The
	// values are stored as given, even if they fall.
	Quantiles struct {
		Levels []float64 `json:"levels"`
		Values []float64 `json:"values"`
	}
	// Draws are a sample from the forecaster's distribution, in the order given.
	Draws []float64
	// A CDF gives the probability that the number is at most each threshold. The
	// thresholds rise. The probabilities are stored as given, even if they fall.
	CDF struct {
		Thresholds    []float64 `json:"thresholds"`
		Probabilities []float64 `json:"probabilities"`
	}
	// A CentralInterval is an interval with a level: the probability, between 0
	// and 1, that it holds the number. The rest is half below it and half above.
	CentralInterval struct {
		Lower float64 `json:"lower"`
		Upper float64 `json:"upper"`
		Level float64 `json:"level"`
	}
	// A Mean is a point that is known to be the forecaster's mean.
	Mean float64
	// A Median is a point that is known to be the forecaster's median.
	Median float64
)

func (Quantiles) isOutput()       {}
func (Draws) isOutput()           {}
func (CDF) isOutput()             {}
func (CentralInterval) isOutput() {}
func (Mean) isOutput()            {}
func (Median) isOutput()          {}

// The keys of those outputs, which also tell their slots apart.
const (
	quantilesKey = 23 + iota
	drawsKey
	cdfKey
	centralIntervalKey
	meanKey
	medianKey
)

// appendForm adds the form of a numeric output to a slot's key. The outputs that
// format 1 had add nothing, so their slots are as they always were.
func appendForm(key []byte, o Output) []byte {
	switch o := o.(type) {
	case Quantiles:
		return append(key, quantilesKey)
	case Draws:
		return append(key, drawsKey)
	case CDF:
		return append(key, cdfKey)
	case CentralInterval:
		return binary.BigEndian.AppendUint64(append(key, centralIntervalKey), math.Float64bits(o.Level))
	case Mean:
		return append(key, meanKey)
	case Median:
		return append(key, medianKey)
	}
	return key
}

func (c *checker) numericOutput(o Output) {
	switch o := o.(type) {
	case Quantiles:
		c.curve("levels", o.Levels, "values", o.Values)
		if len(o.Levels) > 0 && (o.Levels[0] < 0 || o.Levels[len(o.Levels)-1] > 1) {
			c.fail("levels", "must be from 0 to 1")
		}
	case Draws:
		c.numbers("draws", o, MaxDraws)
	case CDF:
		c.curve("thresholds", o.Thresholds, "probabilities", o.Probabilities)
		for _, p := range o.Probabilities {
			c.probability(p)
		}
	case CentralInterval:
		c.output(Interval{Lower: o.Lower, Upper: o.Upper})
		if isInside := 0 < o.Level && o.Level < 1; !isInside {
			c.fail("level", "%v is not between 0 and 1", o.Level)
		}
	case Mean:
		c.finite("mean", float64(o))
	case Median:
		c.finite("median", float64(o))
	default:
		c.fail("output", "is a %T: pass it by value", o)
	}
}

func (c *checker) numbers(field string, xs []float64, limit int) {
	if len(xs) == 0 {
		c.fail(field, "is empty")
	}
	c.count(field, len(xs), limit)
	for _, x := range xs {
		c.finite(field, x)
	}
}

// curve checks a list of rising numbers, and another with one number for each.
func (c *checker) curve(xField string, xs []float64, yField string, ys []float64) {
	c.numbers(xField, xs, MaxLevels)
	c.numbers(yField, ys, MaxLevels)
	if len(xs) != len(ys) {
		c.fail(yField, "has %d entries, and %s has %d", len(ys), xField, len(xs))
	}
	for i := 1; i < len(xs); i++ {
		if xs[i] <= xs[i-1] {
			c.fail(xField, "must rise, and %v follows %v", xs[i], xs[i-1])
		}
	}
}

// packed is a list of numbers that CBOR holds as a typed array of RFC 8746.
type packed []float64

// MarshalCBOR returns the numbers as one string of bytes.
func (p packed) MarshalCBOR() ([]byte, error) { return appendPacked(nil, p), nil }

// UnmarshalCBOR reads what MarshalCBOR writes.
func (p *packed) UnmarshalCBOR(data []byte) error {
	c := coder{data: data}
	*p = c.readPacked()
	if c.failed {
		return errors.New("malformed list of numbers")
	}
	return nil
}

// numericWire is the part of an output's encoding that format 1 lacks.
type numericWire struct {
	Quantiles *quantilesWire `cbor:"23,keyasint,omitempty" json:"quantiles,omitempty"`
	Draws     packed         `cbor:"24,keyasint,omitzero" json:"draws,omitempty"`
	CDF       *cdfWire       `cbor:"25,keyasint,omitempty" json:"cdf,omitempty"`
	Central   *centralWire   `cbor:"26,keyasint,omitempty" json:"central_interval,omitempty"`
	Mean      *float64       `cbor:"27,keyasint,omitempty" json:"mean,omitempty"`
	Median    *float64       `cbor:"28,keyasint,omitempty" json:"median,omitempty"`
}

type quantilesWire struct {
	_      struct{} `cbor:",toarray"`
	Levels packed   `json:"levels"`
	Values packed   `json:"values"`
}

type cdfWire struct {
	_             struct{} `cbor:",toarray"`
	Thresholds    packed   `json:"thresholds"`
	Probabilities packed   `json:"probabilities"`
}

type centralWire struct {
	_     struct{} `cbor:",toarray"`
	Lower float64  `json:"lower"`
	Upper float64  `json:"upper"`
	Level float64  `json:"level"`
}

func wireNumeric(o Output) (w numericWire) {
	switch o := o.(type) {
	case Quantiles:
		w.Quantiles = &quantilesWire{Levels: normalNumbers(o.Levels), Values: normalNumbers(o.Values)}
	case Draws:
		w.Draws = normalNumbers(o)
	case CDF:
		w.CDF = &cdfWire{Thresholds: normalNumbers(o.Thresholds), Probabilities: normalNumbers(o.Probabilities)}
	case CentralInterval:
		w.Central = &centralWire{Lower: *number(o.Lower), Upper: *number(o.Upper), Level: o.Level}
	case Mean:
		w.Mean = number(float64(o))
	case Median:
		w.Median = number(float64(o))
	}
	return w
}

func normalNumbers(xs []float64) packed {
	xs = slices.Clone(xs)
	for i, x := range xs {
		xs[i] = *number(x)
	}
	return xs
}

func (w numericWire) outputs() (given []Output) {
	if w.Quantiles != nil {
		given = append(given, Quantiles{Levels: w.Quantiles.Levels, Values: w.Quantiles.Values})
	}
	if w.Draws != nil {
		given = append(given, Draws(w.Draws))
	}
	if w.CDF != nil {
		given = append(given, CDF{Thresholds: w.CDF.Thresholds, Probabilities: w.CDF.Probabilities})
	}
	if w.Central != nil {
		given = append(given, CentralInterval{Lower: w.Central.Lower, Upper: w.Central.Upper, Level: w.Central.Level})
	}
	if w.Mean != nil {
		given = append(given, Mean(*w.Mean))
	}
	if w.Median != nil {
		given = append(given, Median(*w.Median))
	}
	return given
}
