package columnar

import (
	"math"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
)

// The stored values follow the definitions in Parquet's LogicalTypes.md.
func TestParquetsValuesAreSpelledAsInText(t *testing.T) {
	const noon = 1735732800 // 2025-01-01 12:00 UTC, in Unix seconds
	const noonOfDay = 12 * 3600 * 1_000_000_000
	fixed := func(b ...byte) parquet.Value { return parquet.FixedLenByteArrayValue(b) }
	for _, c := range []struct {
		node  parquet.Node
		value parquet.Value
		want  string
	}{
		{parquet.Date(), parquet.Int32Value(20089), "2025-01-01"},
		{parquet.Date(), parquet.Int32Value(-1), "1969-12-31"},
		{parquet.Timestamp(parquet.Millisecond), parquet.Int64Value(noon*1e3 + 250), "2025-01-01T12:00:00.25Z"},
		{parquet.Timestamp(parquet.Nanosecond), parquet.Int64Value(noon * 1e9), "2025-01-01T12:00:00Z"},
		{parquet.TimestampAdjusted(parquet.Microsecond, false), parquet.Int64Value(noon * 1e6), "2025-01-01 12:00:00"},
		{parquet.Time(parquet.Microsecond), parquet.Int64Value(90 * 60 * 1e6), "01:30:00"},
		{parquet.Leaf(parquet.Int96Type), parquet.Int96Value(deprecated.Int96{noonOfDay % (1 << 32), uint32(int64(noonOfDay) >> 32), 2460677}), "2025-01-01 12:00:00"},
		{parquet.Decimal(2, 9, parquet.Int32Type), parquet.Int32Value(-7), "-0.07"},
		{parquet.Decimal(0, 18, parquet.Int64Type), parquet.Int64Value(9007199254740993), "9007199254740993"},
		{parquet.Decimal(1, 4, parquet.FixedLenByteArrayType(2)), fixed(0xff, 0x85), "-12.3"},
		{parquet.Uint(64), parquet.Int64Value(-1), "18446744073709551615"},
		{parquet.Leaf(parquet.BooleanType), parquet.BooleanValue(true), "true"},
		{parquet.Leaf(parquet.FloatType), parquet.FloatValue(0.1), "0.1"},
		{parquet.Leaf(parquet.DoubleType), parquet.DoubleValue(math.NaN()), ""},
		{parquet.Leaf(parquet.FixedLenByteArrayType(2)), fixed(0xab, 0x01), "ab01"},
		{parquet.String(), parquet.ByteArrayValue([]byte(" Zoe\u0308")), "Zoë"},
	} {
		if got := spellingOf(c.node.Type())(c.value); got != c.want {
			t.Errorf("%v: got %q, want %q", c.node.Type(), got, c.want)
		}
	}
}
