package record

import "time"

// A Forecast is one attempt at a question, whether or not it gave a number.
// Its slot is its question, forecaster, run, sample, condition and issue time,
// and the form of its output if that is [Quantiles] or one of those listed with it.
type Forecast struct {
	// Question is the ID of the [Question]. If a [Correction] with NewMeaning
	// has changed what the question asks, it is the ID of that correction.
	Question       ID             `cbor:"1,keyasint" json:"question"`
	Forecaster     string         `cbor:"2,keyasint" json:"forecaster"`
	ForecasterType ForecasterType `cbor:"3,keyasint,omitempty" json:"forecaster_type,omitempty"`
	Family         string         `cbor:"4,keyasint,omitempty" json:"family,omitempty"` // a name that related forecasters share
	Run            string         `cbor:"5,keyasint,omitempty" json:"run,omitempty"`
	Sample         string         `cbor:"6,keyasint,omitempty" json:"sample,omitempty"`    // tells repeated draws apart
	Condition      string         `cbor:"7,keyasint,omitempty" json:"condition,omitempty"` // what the forecast assumes

	IssuedAt Time `cbor:"8,keyasint,omitzero" json:"issued_at,omitzero"`
	// Cutoff is the time of the newest information that the forecaster had.
	Cutoff Time `cbor:"9,keyasint,omitzero" json:"cutoff,omitzero"`
	// ExpiresAt is when the forecast stops standing, if nothing has replaced it.
	ExpiresAt Time `cbor:"29,keyasint,omitzero" json:"expires_at,omitzero"`

	Output Output `cbor:"-" json:"-"` // nil if there is none
	Raw    Output `cbor:"-" json:"-"` // the output before calibration, if there was any
	// Fallback marks a default that stood in for the forecaster's own opinion.
	Fallback bool `cbor:"18,keyasint,omitempty" json:"fallback,omitempty"`

	Cost     *float64       `cbor:"19,keyasint,omitempty" json:"cost,omitempty"` // in US dollars; nil is unknown, not free
	Latency  *time.Duration `cbor:"20,keyasint,omitempty" json:"latency_ns,omitempty"`
	Evidence []ID           `cbor:"21,keyasint,omitempty" json:"evidence,omitempty"` // a set, stored sorted
	Tags     Tags           `cbor:"22,keyasint,omitempty" json:"tags,omitempty"`
}

// ForecasterType tells people from programs. The zero value is unknown.
type ForecasterType string

// The types of forecaster.
const (
	Human ForecasterType = "human"
	Agent ForecasterType = "agent"
)

// Kind returns [KindForecast].
func (Forecast) Kind() Kind { return KindForecast }

// ID implements [Record].
func (f Forecast) ID() ID { return idOf(f) }

// MarshalJSON returns the form that [ParseJSON] reads.
func (f Forecast) MarshalJSON() ([]byte, error) {
	if s := (speller{data: make([]byte, 0, 192)}); f.spell(&s) {
		return s.data, nil
	}
	return marshalJSON(f)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (f *Forecast) UnmarshalJSON(text []byte) error { return unmarshalJSON(text, f) }

func (f Forecast) check(c *checker) { c.forecast(&f) }

func (c *checker) forecast(f *Forecast) {
	c.id("question", f.Question)
	c.name("forecaster", f.Forecaster, required)
	oneOf(c, "forecaster_type", f.ForecasterType, "", Human, Agent)
	c.name("family", f.Family, optional)
	c.name("run", f.Run, optional)
	c.name("sample", f.Sample, optional)
	c.text("condition", f.Condition)
	c.time("issued_at", f.IssuedAt)
	c.time("cutoff", f.Cutoff)
	c.time("expires_at", f.ExpiresAt)
	c.output(f.Output)
	c.output(f.Raw)
	if f.Cost != nil {
		c.finite("cost", *f.Cost)
		if *f.Cost < 0 {
			c.fail("cost", "is negative")
		}
	}
	if f.Latency != nil && *f.Latency < 0 {
		c.fail("latency", "is negative")
	}
	c.ids("evidence", f.Evidence)
	c.tags(f.Tags)
}

type forecastFields Forecast

type forecastWire struct {
	forecastFields
	outputWire
	RawOutput *outputWire `cbor:"17,keyasint,omitempty" json:"raw,omitempty"`
}

func (f Forecast) wire() wire {
	if f.Family == f.Forecaster {
		f.Family = ""
	}
	if f.Cost != nil {
		f.Cost = number(*f.Cost)
	}
	f.Evidence = idSet(f.Evidence)
	w := forecastWire{forecastFields: forecastFields(f), outputWire: wireOutput(f.Output)}
	if f.Raw != nil {
		w.RawOutput = new(wireOutput(f.Raw))
	}
	return w
}

func (w forecastWire) record() (_ Record, err error) {
	f := Forecast(w.forecastFields)
	f.Output, err = w.output()
	if err == nil && w.RawOutput != nil {
		f.Raw, err = w.RawOutput.output()
	}
	return f, err
}
