// Package columnar streams a Parquet or an Arrow file as rows of text.
package columnar

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// A Table is an open file. It may be read by several goroutines.
type Table struct {
	file   *parquet.File
	leaves []parquet.LeafColumn
}

// Open reads a file's footer. Limit bounds the bytes of its pages when they are
// unpacked, and also its rows, since a run of equal rows takes next to no bytes.
func Open(content *io.SectionReader, limit int64) (_ *Table, err error) {
	defer text.Recover("the Parquet file", &err)
	file, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	var unpacked, rows int64
	for _, group := range file.Metadata().RowGroups {
		rows += group.NumRows
		for _, chunk := range group.Columns {
			unpacked += chunk.MetaData.TotalUncompressedSize
		}
	}
	paths := file.Schema().Columns()
	if unpacked > limit || rows > limit || len(paths) > text.MaxColumns {
		return nil, text.Errorf("it expands to %d bytes in %d rows of %d columns, over the limit of %d bytes or rows for its size, or of %d columns",
			unpacked, rows, len(paths), limit, text.MaxColumns)
	}
	t := &Table{file: file}
	for _, path := range paths {
		leaf, _ := file.Schema().Lookup(path...)
		leaf.Path = path
		t.leaves = append(t.leaves, leaf)
	}
	return t, nil
}

func damaged(err error) error {
	return text.Errorf("the Parquet file is damaged or cut short: %v", err)
}

// Len returns the number of rows.
func (t *Table) Len() int64 { return t.file.NumRows() }

// Header names each column by its path, less the levels that only wrap a list.
func (t *Table) Header() (names []string) {
	for _, leaf := range t.leaves {
		path := leaf.Path
		if i := slices.Index(path, "list"); i > 0 && leaf.MaxRepetitionLevel > 0 {
			path = slices.Concat(path[:i], path[min(i+2, len(path)):])
		}
		names = append(names, text.Tidy(strings.Join(path, ".")))
	}
	return names
}

// Rows visits every row. A row's Object is its number, and it has no Line.
func (t *Table) Rows(visit func(text.Row) error) error {
	c := cursor{table: t, batch: make([]parquet.Row, 256), row: text.Row{Cells: make([]string, len(t.leaves))}}
	for _, leaf := range t.leaves {
		c.spellers = append(c.spellers, speller{spell: spellingOf(leaf.Node.Type())})
	}
	for _, group := range t.file.RowGroups() {
		if err := c.visitGroup(group, visit); err != nil {
			return err
		}
	}
	return nil
}

type cursor struct {
	table    *Table
	spellers []speller // one for each column
	batch    []parquet.Row
	row      text.Row
}

func (c *cursor) visitGroup(group parquet.RowGroup, visit func(text.Row) error) error {
	rows := group.Rows()
	defer rows.Close()
	for {
		n, readErr := c.read(rows)
		for _, values := range c.batch[:n] {
			if err := c.load(values); err != nil {
				return err
			}
			if err := visit(c.row); err != nil {
				return err
			}
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if readErr != nil {
			return damaged(readErr)
		}
	}
}

func (c *cursor) read(rows parquet.Rows) (n int, err error) {
	defer text.Recover("a page", &err)
	return rows.ReadRows(c.batch)
}

func (c *cursor) load(values parquet.Row) error {
	c.row.Object++
	size := 0
	for column, values := range values.Range {
		if c.table.leaves[column].MaxRepetitionLevel > 0 {
			c.row.Cells[column] = c.spellers[column].list(values)
		} else {
			c.row.Cells[column] = c.spellers[column].one(values[0])
		}
		size += len(c.row.Cells[column])
	}
	if size > text.MaxRow {
		tooLong := text.Errorf("the row is longer than the limit of %d MiB", text.MaxRow>>20)
		tooLong.At.Position = c.row.Position
		return tooLong
	}
	return nil
}

// A speller writes one column's values, and remembers the last, which the next often repeats.
type speller struct {
	spell    func(parquet.Value) string
	last     parquet.Value
	lastText string
}

func (s *speller) one(value parquet.Value) string {
	switch kind := value.Kind(); {
	case value.IsNull():
		return ""
	case kind == parquet.ByteArray && string(value.ByteArray()) == s.lastText:
		return s.lastText
	case kind == parquet.ByteArray || kind == parquet.FixedLenByteArray || kind == parquet.Int96:
		s.lastText = s.spell(value) // Its bytes are the library's, and cannot be kept.
	case !parquet.Equal(value, s.last):
		s.last, s.lastText = value, s.spell(value)
	}
	return s.lastText
}

// list writes a repeated column as a JSON list of texts.
func (s *speller) list(values []parquet.Value) string {
	if len(values) == 1 && values[0].IsNull() {
		return ""
	}
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = s.one(value)
	}
	encoded, _ := json.Marshal(texts) // Strings always have a JSON form.
	return string(encoded)
}
