package record

import (
	"encoding/binary"
	"math"
)

// Nearly all of a large log is plain forecasts: names, times and one
// probability. This file reads and writes those without reflection, several
// times faster. The CBOR library still defines the encoding: whatever is not
// plain goes to it, and FuzzDecode holds the two to the same bytes.

// CBOR's major types and markers.
const (
	majorUint     = 0 << 5
	majorNegative = 1 << 5
	majorBytes    = 2 << 5
	majorText     = 3 << 5
	majorMap      = 5 << 5
	majorTag      = 6 << 5
	majorMask     = 7 << 5
	markFloat64   = 0xfb
	directLimit   = 24  // smaller arguments fit in an item's first byte
	tagEpochDay   = 100 // RFC 8943
)

// The keys of a plain forecast, as in the tags of [Forecast].
const (
	keyQuestion    = 1
	keyFirstName   = 2
	keyFirstTime   = 8
	keyProbability = 10
)

func (f *Forecast) names() [6]*string {
	return [...]*string{&f.Forecaster, (*string)(&f.ForecasterType), &f.Family, &f.Run, &f.Sample, &f.Condition}
}

func (f *Forecast) times() [2]*Time { return [...]*Time{&f.IssuedAt, &f.Cutoff} }

func (f *Forecast) plain() bool {
	p, ok := f.Output.(Probability)
	return ok && float64(float32(p)) != float64(p) && // a shorter float would be canonical
		f.Family != f.Forecaster && f.Raw == nil && !f.Fallback && f.Cost == nil && f.Latency == nil &&
		len(f.Evidence) == 0 && len(f.Tags) == 0
}

func (f *Forecast) validate() error {
	var c checker
	c.forecast(f)
	return c.verdict(KindForecast)
}

func (f *Forecast) appendPlain(dst []byte) ([]byte, error) {
	if err := f.validate(); err != nil {
		return dst, err
	}
	pairs := len(dst) + headerSize // where the map's length is
	dst = append(dst, arrayOfThree, byte(KindForecast), schemaVersion, majorMap|2)
	dst = append(appendHead(append(dst, keyQuestion), majorBytes, uint64(len(f.Question))), f.Question[:]...)
	for i, name := range f.names() {
		if *name != "" {
			dst = append(appendHead(append(dst, byte(keyFirstName+i)), majorText, uint64(len(*name))), *name...)
			dst[pairs]++
		}
	}
	for i, t := range f.times() {
		if !t.IsZero() {
			dst = appendTime(append(dst, byte(keyFirstTime+i)), *t)
			dst[pairs]++
		}
	}
	p, _ := f.Output.(Probability)
	return binary.BigEndian.AppendUint64(append(dst, keyProbability, markFloat64), math.Float64bits(float64(p))), nil
}

// scanPlain fills in f and reports whether data is a valid, canonical, plain forecast.
func (f *Forecast) scanPlain(data []byte) bool {
	if KindOf(data) != KindForecast || data[2] != schemaVersion {
		return false
	}
	*f = Forecast{}
	s := scanner{data: data[headerSize:]}
	pairs := s.head(majorMap)
	if !s.key(keyQuestion) || s.head(majorBytes) != uint64(len(f.Question)) {
		return false
	}
	copy(f.Question[:], s.take(uint64(len(f.Question))))
	for i, name := range f.names() {
		if s.key(byte(keyFirstName + i)) {
			if *name = string(s.take(s.head(majorText))); *name == "" {
				return false
			}
		}
	}
	for i, t := range f.times() {
		if s.key(byte(keyFirstTime + i)) {
			*t = s.time()
		}
	}
	if !s.key(keyProbability) || s.failed || s.keys != pairs || len(s.data) != 9 || s.data[0] != markFloat64 {
		return false
	}
	f.Output = Probability(math.Float64frombits(binary.BigEndian.Uint64(s.data[1:])))
	return f.plain() && f.validate() == nil
}

func appendHead(dst []byte, major byte, n uint64) []byte {
	switch {
	case n < directLimit:
		return append(dst, major|byte(n))
	case n <= math.MaxUint8:
		return append(dst, major|directLimit, byte(n))
	case n <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(append(dst, major|(directLimit+1)), uint16(n))
	case n <= math.MaxUint32:
		return binary.BigEndian.AppendUint32(append(dst, major|(directLimit+2)), uint32(n))
	}
	return binary.BigEndian.AppendUint64(append(dst, major|(directLimit+3)), n)
}

func appendTime(dst []byte, t Time) []byte {
	n := t.micros()
	if t.IsDay() {
		dst, n = appendHead(dst, majorTag, tagEpochDay), n/microsPerDay
	}
	if n < 0 {
		return appendHead(dst, majorNegative, uint64(^n))
	}
	return appendHead(dst, majorUint, uint64(n))
}

// A scanner reads CBOR items in their shortest form. Its failure is sticky.
type scanner struct {
	data   []byte
	keys   uint64 // how many map keys it has read
	failed bool
}

func (s *scanner) at(major byte) bool { return len(s.data) > 0 && s.data[0]&majorMask == major }

// key reads the map key k if it comes next.
func (s *scanner) key(k byte) bool {
	if len(s.data) == 0 || s.data[0] != k {
		return false
	}
	s.data = s.data[1:]
	s.keys++
	return true
}

func (s *scanner) take(n uint64) []byte {
	if n > uint64(len(s.data)) {
		s.failed = true
		return nil
	}
	taken := s.data[:n]
	s.data = s.data[n:]
	return taken
}

func (s *scanner) head(major byte) (n uint64) {
	if !s.at(major) || s.data[0]&^majorMask > directLimit+3 {
		s.failed = true
		return 0
	}
	info := s.take(1)[0] &^ majorMask
	if info < directLimit {
		return uint64(info)
	}
	width := uint64(1) << (info - directLimit)
	for _, b := range s.take(width) {
		n = n<<8 | uint64(b)
	}
	if n < directLimit || (width > 1 && n>>(4*width) == 0) {
		s.failed = true // a shorter form exists
	}
	return n
}

func (s *scanner) integer() int64 {
	if s.at(majorNegative) {
		return ^int64(min(s.head(majorNegative), math.MaxInt64))
	}
	return int64(min(s.head(majorUint), math.MaxInt64))
}

func (s *scanner) time() Time {
	if !s.at(majorTag) {
		return instant(s.integer())
	}
	if s.head(majorTag) != tagEpochDay {
		s.failed = true
	}
	return epochDay(s.integer())
}
