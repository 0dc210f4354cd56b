//go:build !js

package render

import (
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

const rowsPerGroup = 1 << 17

// orderedGroup is a [parquet.Group] whose fields keep their order, where the library would sort them.
type orderedGroup struct {
	parquet.Group
	columns []column
}

func (g orderedGroup) Fields() []parquet.Field {
	sorted := g.Group.Fields()
	fields := make([]parquet.Field, len(g.columns))
	for k, c := range g.columns {
		i, _ := slices.BinarySearchFunc(sorted, c.name, func(f parquet.Field, name string) int { return strings.Compare(f.Name(), name) })
		fields[k] = sorted[i]
	}
	return fields
}

func parquetNode(c column) parquet.Node {
	repeating := parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	switch c.columnType {
	case timeTextType:
		return parquet.Optional(repeating)
	case timestampType:
		return parquet.Optional(parquet.Timestamp(parquet.Microsecond))
	case integerType:
		return parquet.Int(64)
	case numberType:
		return parquet.Optional(parquet.Leaf(parquet.DoubleType))
	case booleanType:
		return parquet.Leaf(parquet.BooleanType)
	}
	if c.name == "id" {
		return parquet.String()
	}
	return repeating
}

func writeParquet(w io.Writer, columns []column, rows iter.Seq[[]cell]) error {
	group := orderedGroup{Group: parquet.Group{}, columns: columns}
	for _, c := range columns {
		group.Group[c.name] = parquetNode(c)
	}
	out := parquet.NewGenericWriter[any](w, parquet.NewSchema("row", group), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rowsPerGroup))
	pending, n := make([]parquet.Row, 64), 0 // The library is far quicker on many rows at a time.
	for cells := range rows {
		if n == len(pending) {
			if _, err := out.WriteRows(pending); err != nil {
				return err
			}
			n = 0
		}
		pending[n] = pending[n][:0]
		for k, c := range cells {
			value, definition := parquetValue(columns[k].columnType, c)
			pending[n] = append(pending[n], value.Level(0, definition, k))
		}
		n++
	}
	if _, err := out.WriteRows(pending[:n]); err != nil {
		return err
	}
	return out.Close()
}

// parquetValue also returns the definition level, which is 1 for an optional value that is there.
func parquetValue(t columnType, c cell) (parquet.Value, int) {
	switch {
	case t == textType || t == codeType:
		return parquet.ByteArrayValue([]byte(c.text)), 0
	case t == integerType:
		return parquet.Int64Value(int64(c.number)), 0
	case t == booleanType:
		return parquet.BooleanValue(c.number == 1), 0
	case t == numberType && c.present:
		return parquet.DoubleValue(c.number), 1
	case c.time.IsZero():
		return parquet.NullValue(), 0
	case t == timestampType:
		return parquet.Int64Value(c.time.Earliest().UnixMicro()), 1
	}
	return parquet.ByteArrayValue([]byte(c.time.String())), 1
}
