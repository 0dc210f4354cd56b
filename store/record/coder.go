package record

import (
	"encoding/binary"
	"math"
	"slices"
)

// CBOR's major types and markers.
const (
	majorUint     = 0 << 5
	majorNegative = 1 << 5
	majorBytes    = 2 << 5
	majorText     = 3 << 5
	majorMap      = 5 << 5
	majorTag      = 6 << 5
	majorMask     = 7 << 5
	markFloat16   = 0xf9
	markFloat64   = 0xfb
	float16One    = 0x3c // the first byte of 1; the second, and both of 0, are zero
	directLimit   = 24   // smaller arguments fit in an item's first byte
	tagEpochDay   = 100  // RFC 8943
	tagFloat64s   = 82   // RFC 8746: a typed array, big-endian
	arrayOfTwo    = 0x82
)

// A coder reads or writes a plain record's fields in canonical form. Once it has failed, it stays failed.
type coder struct {
	reading bool
	data    []byte
	at      int // reading, the next byte; writing, where the map's length is
	pairs   byte
	lastKey byte
	failed  bool
}

func (c *coder) write(dst []byte, kind Kind) *coder {
	dst = append(dst, arrayOfThree, byte(kind), schemaVersion, majorMap)
	c.data, c.at = dst, len(dst)-1
	return c
}

// read takes data that [KindOf] has accepted.
func (c *coder) read(data []byte) *coder {
	c.reading, c.data, c.at, c.failed = true, data, headerSize+1, data[2] != schemaVersion
	return c
}

func (c *coder) finish() bool {
	if c.reading {
		return !c.failed && c.at == len(c.data) && c.data[headerSize] == majorMap|c.pairs
	}
	c.data[c.at] |= c.pairs
	return !c.failed
}

// field reports whether a field is present. When reading, that is whether its key comes next.
// When writing, it is whether the field is set.
func (c *coder) field(key byte, set bool) bool {
	switch {
	case !c.reading:
		return set
	case key < directLimit:
		return c.at < len(c.data) && c.data[c.at] == key
	}
	return c.at+1 < len(c.data) && c.data[c.at] == directLimit && c.data[c.at+1] == key
}

func (c *coder) key(key byte) {
	c.pairs++
	c.lastKey = key
	if key >= directLimit {
		c.marker(directLimit)
	}
	c.marker(key)
}

// marker handles a byte that must be there.
func (c *coder) marker(b byte) {
	if !c.reading {
		c.data = append(c.data, b)
	} else if c.next() != b {
		c.failed = true
	}
}

func (c *coder) numbers(xs *[]float64) {
	if c.reading {
		*xs = c.readPacked()
	} else {
		c.data = appendPacked(c.data, *xs)
	}
}

func appendPacked(dst []byte, xs []float64) []byte {
	dst = appendHead(appendHead(dst, majorTag, tagFloat64s), majorBytes, uint64(8*len(xs)))
	for _, x := range xs {
		dst = binary.BigEndian.AppendUint64(dst, math.Float64bits(*number(x)))
	}
	return dst
}

func (c *coder) readPacked() []float64 {
	const negativeZero = 1 << 63
	isTagged := c.head(majorTag) == tagFloat64s
	content := c.take(c.head(majorBytes))
	xs := make([]float64, len(content)/8)
	for i := range xs {
		bits := binary.BigEndian.Uint64(content[8*i:])
		xs[i] = math.Float64frombits(bits)
		c.failed = c.failed || bits == negativeZero
	}
	c.failed = c.failed || !isTagged || len(content)%8 != 0
	return xs
}

func (c *coder) id(key byte, id *ID) {
	c.key(key)
	if !c.reading {
		c.data = append(appendHead(c.data, majorBytes, uint64(len(id))), id[:]...)
		return
	}
	content := c.take(c.head(majorBytes))
	copy(id[:], content)
	c.failed = c.failed || len(content) != len(id)
}

func (c *coder) count(key byte, n *int64) {
	c.key(key)
	if !c.reading {
		c.data = appendHead(c.data, majorUint, uint64(*n))
		return
	}
	*n = int64(c.head(majorUint)) // One that is too large turns negative, which is invalid.
}

func (c *coder) bytes(key byte, content *[]byte) {
	c.key(key)
	if !c.reading {
		c.data = append(appendHead(c.data, majorBytes, uint64(len(*content))), *content...)
		return
	}
	*content = slices.Clone(c.take(c.head(majorBytes)))
}

func (c *coder) text(key byte, s *string) {
	if !c.field(key, *s != "") {
		return
	}
	c.key(key)
	if !c.reading {
		c.data = append(appendHead(c.data, majorText, uint64(len(*s))), *s...)
		return
	}
	*s = string(c.take(c.head(majorText)))
	c.failed = c.failed || *s == ""
}

func (c *coder) time(key byte, t *Time) {
	if !c.field(key, !t.IsZero()) {
		return
	}
	c.key(key)
	if c.reading {
		*t = c.readTime()
	} else {
		c.data = appendTime(c.data, *t)
	}
}

// number handles 0, 1, and any number that needs all 64 bits. It fails on the rest,
// such as 0.5, which leaves it to the CBOR library to find their shortest form.
func (c *coder) number(key byte, x *float64) {
	c.key(key)
	switch {
	case !c.reading && (*x == 0 || *x == 1):
		c.data = append(c.data, markFloat16, byte(*x)*float16One, 0)
		return
	case !c.reading:
		c.data = binary.BigEndian.AppendUint64(append(c.data, markFloat64), math.Float64bits(*x))
	case c.at < len(c.data) && c.data[c.at] == markFloat16:
		bits := c.unsigned(3) & 0xffff
		*x = float64(bits / (float16One << 8))
		c.failed = c.failed || (bits != 0 && bits != float16One<<8)
		return
	case c.next() == markFloat64:
		*x = math.Float64frombits(c.unsigned(8))
	}
	c.failed = c.failed || float64(float32(*x)) == *x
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

func (c *coder) next() byte {
	if c.at >= len(c.data) {
		c.failed = true
		return 0
	}
	c.at++
	return c.data[c.at-1]
}

func (c *coder) take(n uint64) []byte {
	if n > uint64(len(c.data)-c.at) {
		c.failed = true
		return nil
	}
	c.at += int(n)
	return c.data[c.at-int(n) : c.at]
}

func (c *coder) unsigned(width uint64) (n uint64) {
	content := c.take(width)
	if len(content) == 8 {
		return binary.BigEndian.Uint64(content)
	}
	for _, b := range content {
		n = n<<8 | uint64(b)
	}
	return n
}

func (c *coder) head(major byte) uint64 {
	info := c.next() ^ major
	if info < directLimit {
		return uint64(info)
	}
	width := uint64(1) << ((info - directLimit) & 3)
	n := c.unsigned(width)
	if info > directLimit+3 || n < directLimit || (width > 1 && n>>(4*width) == 0) {
		c.failed = true // another type, or not the shortest form
	}
	return n
}

func (c *coder) comes(major byte) bool { return c.at < len(c.data) && c.data[c.at]&majorMask == major }

func (c *coder) integer() int64 {
	if c.comes(majorNegative) {
		return ^int64(min(c.head(majorNegative), math.MaxInt64))
	}
	return int64(min(c.head(majorUint), math.MaxInt64))
}

func (c *coder) readTime() Time {
	if !c.comes(majorTag) {
		return instant(c.integer())
	}
	if c.head(majorTag) != tagEpochDay {
		c.failed = true
	}
	return epochDay(c.integer())
}
