package columnar

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func TestArrowsValuesAreSpelledAsInText(t *testing.T) {
	for _, c := range []struct {
		kind       arrow.DataType
		json, want string
	}{
		{arrow.PrimitiveTypes.Float64, `0.30000000000000004`, "0.30000000000000004"},
		{arrow.PrimitiveTypes.Float64, `2500000`, "2500000"},
		{arrow.PrimitiveTypes.Float64, `"NaN"`, ""},
		{arrow.PrimitiveTypes.Float32, `0.1`, "0.1"},
		{arrow.PrimitiveTypes.Int32, `null`, ""},
		{arrow.FixedWidthTypes.Date32, `20089`, "2025-01-01"},
		{&arrow.TimestampType{Unit: arrow.Second}, `1735732800`, "2025-01-01 12:00:00"},
		{&arrow.TimestampType{Unit: arrow.Second, TimeZone: "UTC"}, `1735732800`, "2025-01-01T12:00:00Z"},
		{&arrow.TimestampType{Unit: arrow.Second, TimeZone: "Asia/Tokyo"}, `1735732800`, "2025-01-01T21:00:00+09:00"},
		{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, `"north"`, "north"},
	} {
		values, _, err := array.FromJSON(memory.DefaultAllocator, c.kind, strings.NewReader("["+c.json+"]"))
		if err != nil {
			t.Fatal(err)
		}
		if got := spellArrow(values, 0); got != c.want {
			t.Errorf("%v: got %q, want %q", c.kind, got, c.want)
		}
	}
}
