package record

import (
	"encoding/json"
	"fmt"
	"math"
)

// A Range answers a numeric question whose number is only known to be above one
// end and at most the other. One of the ends may be infinite.
type Range struct{ Above, AtMost float64 }

func (Range) isAnswer() {}

// String returns the range in the notation of intervals.
func (r Range) String() string { return fmt.Sprintf("(%v, %v]", r.Above, r.AtMost) }

// MarshalJSON leaves out an end that is infinite.
func (r Range) MarshalJSON() ([]byte, error) { return json.Marshal(r.wire()) }

// UnmarshalJSON reads what [Range.MarshalJSON] writes.
func (r *Range) UnmarshalJSON(text []byte) error {
	var w rangeWire
	err := strictJSON(text, &w)
	*r = w.answer()
	return err
}

func (r Range) check(c *checker) {
	isOrdered := r.Above < r.AtMost
	if !isOrdered || (math.IsInf(r.Above, 0) && math.IsInf(r.AtMost, 0)) {
		c.fail("range", "%v needs a finite end, and its ends in order", r)
	}
}

type rangeWire struct {
	Above  *float64 `cbor:"1,keyasint,omitempty" json:"above,omitempty"`
	AtMost *float64 `cbor:"2,keyasint,omitempty" json:"at_most,omitempty"`
}

func (r Range) wire() *rangeWire {
	w := new(rangeWire)
	if !math.IsInf(r.Above, -1) {
		w.Above = number(r.Above)
	}
	if !math.IsInf(r.AtMost, 1) {
		w.AtMost = number(r.AtMost)
	}
	return w
}

func (w rangeWire) answer() Range {
	r := Range{Above: math.Inf(-1), AtMost: math.Inf(1)}
	if w.Above != nil {
		r.Above = *w.Above
	}
	if w.AtMost != nil {
		r.AtMost = *w.AtMost
	}
	return r
}
