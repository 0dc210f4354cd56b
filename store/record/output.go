package record

import (
	"errors"
	"maps"
	"slices"
)

// An Output is what a forecaster gave: a [Probability], [Distribution],
// [Quantiles], [Draws], [CDF], [CentralInterval], [Mean], [Median], [Point],
// [Interval], [Narrative], [Abstention] or [Failure].
type Output interface{ isOutput() }

type (
	// A Probability is the chance of yes, from 0 to 1.
	Probability float64
	// A Distribution gives each label's probability. It is stored and scored
	// as given, whatever its sum.
	Distribution map[string]float64
	// A Point is a single estimate of a number.
	Point float64
	// An Interval is a range for a number, with no level. It is stored as given, even if Lower is above Upper.
	Interval struct{ Lower, Upper float64 }
	// A Narrative is a forecast in words.
	Narrative string
	// An Abstention is a refusal to forecast, with the reason if one was given.
	Abstention string
	// A Failure is an attempt that broke, with its error.
	Failure string
)

func (Probability) isOutput()  {}
func (Distribution) isOutput() {}
func (Point) isOutput()        {}
func (Interval) isOutput()     {}
func (Narrative) isOutput()    {}
func (Abstention) isOutput()   {}
func (Failure) isOutput()      {}

func (c *checker) output(o Output) {
	switch o := o.(type) {
	case nil:
	case Probability:
		c.probability(float64(o))
	case Distribution:
		if len(o) == 0 {
			c.fail("distribution", "is empty")
		}
		c.labels("distribution", slices.Collect(maps.Keys(o)))
		for _, p := range o {
			c.probability(p)
		}
	case Point:
		c.finite("point", float64(o))
	case Interval:
		c.finite("lower", o.Lower)
		c.finite("upper", o.Upper)
	case Narrative:
		c.text("narrative", string(o))
	case Abstention:
		c.text("abstention", string(o))
	case Failure:
		c.text("failure", string(o))
	default:
		c.numericOutput(o)
	}
}

type outputWire struct {
	Probability  *float64     `cbor:"10,keyasint,omitempty" json:"probability,omitempty"`
	Distribution Distribution `cbor:"11,keyasint,omitempty" json:"distribution,omitempty"`
	Point        *float64     `cbor:"12,keyasint,omitempty" json:"point,omitempty"`
	Interval     []float64    `cbor:"13,keyasint,omitempty" json:"interval,omitempty"`
	Narrative    *Narrative   `cbor:"14,keyasint,omitzero" json:"narrative,omitempty"`
	Abstention   *Abstention  `cbor:"15,keyasint,omitzero" json:"abstention,omitempty"`
	Failure      *Failure     `cbor:"16,keyasint,omitzero" json:"failure,omitempty"`
	numericWire
}

func wireOutput(o Output) (w outputWire) {
	switch o := o.(type) {
	case Probability:
		w.Probability = number(float64(o))
	case Distribution:
		w.Distribution = make(Distribution, len(o))
		for label, p := range o {
			w.Distribution[label] = *number(p)
		}
	case Point:
		w.Point = number(float64(o))
	case Interval:
		w.Interval = []float64{*number(o.Lower), *number(o.Upper)}
	case Narrative:
		w.Narrative = &o
	case Abstention:
		w.Abstention = &o
	case Failure:
		w.Failure = &o
	default:
		w.numericWire = wireNumeric(o)
	}
	return w
}

func (w outputWire) output() (Output, error) {
	given := w.outputs()
	if w.Probability != nil {
		given = append(given, Probability(*w.Probability))
	}
	if w.Distribution != nil {
		given = append(given, w.Distribution)
	}
	if w.Point != nil {
		given = append(given, Point(*w.Point))
	}
	if w.Interval != nil {
		if len(w.Interval) != 2 {
			return nil, errors.New("interval must have two ends")
		}
		given = append(given, Interval{w.Interval[0], w.Interval[1]})
	}
	if w.Narrative != nil {
		given = append(given, *w.Narrative)
	}
	if w.Abstention != nil {
		given = append(given, *w.Abstention)
	}
	if w.Failure != nil {
		given = append(given, *w.Failure)
	}
	return atMostOne("output", given)
}

func atMostOne[T any](field string, given []T) (one T, err error) {
	switch len(given) {
	case 0:
		return one, nil
	case 1:
		return given[0], nil
	}
	return one, errors.New("has more than one " + field)
}

// number returns x in normal form, in which there is no negative zero.
func number(x float64) *float64 {
	if x == 0 {
		x = 0
	}
	return &x
}
