package columnar

import (
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// An ArrowFile is a file in Arrow's IPC format, which is also Feather's. It may be read by several goroutines.
type ArrowFile struct {
	Content *io.SectionReader
	Limit   int64 // on its bytes when they are unpacked, and on its rows
}

// read calls use with a reader of its own. The library panics at some damage, and so does the allocator.
func (f ArrowFile) read(use func(*ipc.FileReader) error) (err error) {
	defer text.Recover("the Arrow file", &err)
	allocator := &limitedAllocator{Allocator: memory.NewGoAllocator(), room: f.Limit}
	reader, err := ipc.NewFileReader(io.NewSectionReader(f.Content, 0, f.Content.Size()), ipc.WithAllocator(allocator))
	if err != nil {
		return text.Errorf("the Arrow file is damaged or cut short: %v", err)
	}
	defer func() { _ = reader.Close() }() // It was only read.
	return use(reader)
}

// Header returns the names of the columns.
func (f ArrowFile) Header() (names []string, _ error) {
	err := f.read(func(reader *ipc.FileReader) error {
		for _, field := range reader.Schema().Fields() {
			names = append(names, text.Tidy(field.Name))
		}
		if len(names) > text.MaxColumns {
			return text.Errorf("it has over the limit of %d columns", text.MaxColumns)
		}
		return nil
	})
	return names, err
}

// Rows is as for [Table.Rows].
func (f ArrowFile) Rows(visit func(text.Row) error) error {
	return f.read(func(reader *ipc.FileReader) error {
		row := text.Row{Cells: make([]string, reader.Schema().NumFields())}
		for k := range reader.NumRecords() {
			batch, err := reader.RecordBatch(k)
			if err != nil {
				return text.Errorf("the Arrow file is damaged or cut short: %v", err)
			}
			if batch.NumRows() > f.Limit-int64(row.Object) {
				return text.Errorf("it has over the limit of %d rows for its size", f.Limit)
			}
			for i := range int(batch.NumRows()) {
				row.Object++
				for column, values := range batch.Columns() {
					row.Cells[column] = spellArrow(values, i)
				}
				if err := visit(row); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// spellArrow writes a value as Parquet's would be written.
func spellArrow(values arrow.Array, i int) string {
	if values.IsNull(i) {
		return ""
	}
	switch values := values.(type) {
	case *array.Dictionary:
		return spellArrow(values.Dictionary(), values.GetValueIndex(i))
	case *array.Float32:
		return spellFloat(float64(values.Value(i)), 32)
	case *array.Float64:
		return spellFloat(values.Value(i), 64)
	case *array.Timestamp:
		if kind, _ := values.DataType().(*arrow.TimestampType); kind.TimeZone == "" {
			return values.Value(i).ToTime(kind.Unit).Format(localLayout)
		}
	}
	return text.Tidy(values.ValueStr(i))
}

// A limitedAllocator stops a small file from claiming a great deal of memory.
type limitedAllocator struct {
	memory.Allocator
	room int64
}

func (a *limitedAllocator) Allocate(size int) []byte { return a.Reallocate(size, nil) }

func (a *limitedAllocator) Reallocate(size int, b []byte) []byte {
	if a.room -= int64(size - len(b)); a.room < 0 {
		panic(fmt.Sprintf("a part of %d bytes takes it over the limit for its size", size))
	}
	return a.Allocator.Reallocate(size, b)
}
