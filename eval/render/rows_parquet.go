package render

import (
	"io"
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

type parquetWriter struct {
	out     *parquet.GenericWriter[any]
	columns []column
	pending []parquet.Row // The library is far quicker on many rows at a time.
}

func newParquetWriter(w io.Writer, columns []column) rowWriter {
	group := orderedGroup{Group: parquet.Group{}, columns: columns}
	for _, c := range columns {
		group.Group[c.name] = parquetNode(c)
	}
	out := parquet.NewGenericWriter[any](w, parquet.NewSchema("row", group), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rowsPerGroup))
	return &parquetWriter{out: out, columns: columns, pending: make([]parquet.Row, 0, 64)}
}

func (w *parquetWriter) write(cells []cell) error {
	w.pending = w.pending[:len(w.pending)+1]
	row := &w.pending[len(w.pending)-1]
	*row = (*row)[:0]
	for k, c := range cells {
		value, definition := parquetValue(w.columns[k].columnType, c)
		*row = append(*row, value.Level(0, definition, k))
	}
	if len(w.pending) < cap(w.pending) {
		return nil
	}
	return w.flush()
}

func (w *parquetWriter) flush() error {
	_, err := w.out.WriteRows(w.pending)
	w.pending = w.pending[:0]
	return err
}

func (w *parquetWriter) finish() error {
	if err := w.flush(); err != nil {
		return err
	}
	return w.out.Close()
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
