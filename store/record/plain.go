package record

// Nearly all of a large log is plain records. Those are questions, forecasts and
// outcomes that have only text, times, and one number or list of numbers. This file
// reads and writes them without reflection, which is ten times faster. Every other
// record goes to the CBOR library, and FuzzDecode checks that both give the same bytes.
//
// Each code method lists a record's fields once, by their CBOR keys. The coder that it
// is given either reads or writes them. The method reports whether the record is plain.
// If a record gains a field that its method ignores, a test in fixtures/fields_test.go fails.

func (q *Question) code(c *coder) bool {
	c.text(1, &q.Key)
	c.text(2, (*string)(&q.Type))
	c.text(4, &q.Text)
	c.text(5, &q.ResolutionRule)
	c.text(6, &q.ResolutionSource)
	c.time(7, &q.PeriodStart)
	c.time(8, &q.PeriodEnd)
	c.time(9, &q.Deadline)
	c.time(10, &q.GradingDeadline)
	c.text(11, &q.Cluster)
	c.time(14, &q.OpensAt)
	c.time(15, &q.SpotAt)
	if !c.finish() || len(q.Labels) > 0 || len(q.Order) > 0 || q.Weight != nil || len(q.Tags) > 0 {
		return false
	}
	var valid checker
	q.check(&valid)
	return valid.fault == nil
}

func (f *Forecast) code(c *coder) bool {
	c.id(1, &f.Question)
	c.text(2, &f.Forecaster)
	c.text(3, (*string)(&f.ForecasterType))
	c.text(4, &f.Family)
	c.text(5, &f.Run)
	c.text(6, &f.Sample)
	c.text(7, &f.Condition)
	c.time(8, &f.IssuedAt)
	c.time(9, &f.Cutoff)
	c.output(&f.Output)
	c.time(29, &f.ExpiresAt)
	if !c.finish() || !f.hasOnlyPlainFields() {
		return false
	}
	var valid checker
	valid.forecast(f)
	return valid.fault == nil
}

func (f *Forecast) hasOnlyPlainFields() bool {
	return f.Family != f.Forecaster &&
		f.Raw == nil && !f.Fallback && f.Cost == nil && f.Latency == nil && len(f.Evidence) == 0 && len(f.Tags) == 0
}

// output handles a probability, quantiles and draws.
func (c *coder) output(o *Output) {
	p, isProbability := (*o).(Probability)
	quantiles, areQuantiles := (*o).(Quantiles)
	draws, areDraws := (*o).(Draws)
	switch {
	case c.field(10, isProbability):
		c.number(10, (*float64)(&p))
		if c.reading {
			*o = p
		}
	case c.field(quantilesKey, areQuantiles):
		c.key(quantilesKey)
		c.marker(arrayOfTwo)
		c.numbers(&quantiles.Levels)
		c.numbers(&quantiles.Values)
		if c.reading {
			*o = quantiles
		}
	case c.field(drawsKey, areDraws):
		c.key(drawsKey)
		c.numbers((*[]float64)(&draws))
		if c.reading {
			*o = draws
		}
	default:
		c.failed = true
	}
}

func (o *Outcome) code(c *coder) bool {
	c.id(1, &o.Question)
	value, ok := o.Answer.(Number)
	c.number(2, (*float64)(&value))
	if c.reading {
		o.Answer, ok = value, true
	}
	c.time(5, &o.KnownAt)
	c.time(7, &o.ClosedAt)
	if !c.finish() || !ok || len(o.Evidence) > 0 {
		return false
	}
	var valid checker
	o.check(&valid)
	return valid.fault == nil
}

// A block is always plain, if it is valid. A saved evaluation has one for every thousand rows.
func (b *Block) code(c *coder) bool {
	c.count(1, &b.First)
	c.bytes(2, &b.Rows)
	var valid checker
	b.check(&valid)
	return c.finish() && valid.fault == nil && len(b.Rows) < MaxSize/2
}

// appendPlain appends r if it is valid and plain.
func appendPlain(dst []byte, r Record) (_ []byte, ok bool) {
	var c coder
	switch r := r.(type) {
	case Question:
		ok = r.code(c.write(dst, KindQuestion))
	case Forecast:
		ok = r.code(c.write(dst, KindForecast))
	case Outcome:
		ok = r.code(c.write(dst, KindOutcome))
	case Block:
		ok = r.code(c.write(dst, KindBlock))
	}
	return c.data, ok
}

// scanPlainInto is [scanPlain] for a caller who has an empty record of the kind that it wants.
func scanPlainInto[R Question | Forecast | Outcome](data []byte, r *R) bool {
	var c coder
	switch r := any(r).(type) {
	case *Question:
		return KindOf(data) == KindQuestion && r.code(c.read(data))
	case *Forecast:
		return KindOf(data) == KindForecast && r.code(c.read(data))
	case *Outcome:
		return KindOf(data) == KindOutcome && r.code(c.read(data))
	}
	return false
}

// lastPlainKey returns the greatest key of the record in data, if it is plain.
func lastPlainKey(data []byte) (_ int, ok bool) {
	var c coder
	switch KindOf(data) {
	case KindQuestion:
		ok = new(Question).code(c.read(data))
	case KindForecast:
		ok = new(Forecast).code(c.read(data))
	case KindOutcome:
		ok = new(Outcome).code(c.read(data))
	}
	return int(c.lastKey), ok
}

// scanPlain returns the record in data if it is valid, canonical and plain.
func scanPlain(data []byte) (Record, bool) {
	var c coder
	switch KindOf(data) {
	case KindQuestion:
		var q Question
		ok := q.code(c.read(data))
		return q, ok
	case KindForecast:
		var f Forecast
		ok := f.code(c.read(data))
		return f, ok
	case KindOutcome:
		var o Outcome
		ok := o.code(c.read(data))
		return o, ok
	case KindBlock:
		var b Block
		ok := b.code(c.read(data))
		return b, ok
	}
	return nil, false
}
