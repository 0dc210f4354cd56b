package text

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/scorebook/scorebook/store/ingest/internal/report"
)

// A CSV reads delimited text.
type CSV struct {
	source *boundedRows
	reader *csv.Reader
}

// NewCSV returns a reader of r. If the delimiter is a space, so is a run of spaces.
func NewCSV(r io.Reader, delimiter rune) *CSV {
	source := &boundedRows{from: r}
	reader := csv.NewReader(bufio.NewReaderSize(source, 32<<10))
	reader.Comma = delimiter
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = delimiter == ' '
	reader.LazyQuotes = delimiter == '\t' // Most programs that write tabs leave quotes as they are.
	// A space before an opening quote must go, but looking for one is slow, so that waits until there is a quote.
	source.onQuote = func() { reader.TrimLeadingSpace = delimiter != '\t' }
	return &CSV{source, reader}
}

// Next returns the next row that is not blank, or [io.EOF].
func (c *CSV) Next() (Row, error) {
	for {
		row, err := c.next()
		if err != nil || slices.ContainsFunc(row.Cells, func(cell string) bool { return cell != "" }) {
			return row, err
		}
	}
}

func (c *CSV) next() (Row, error) {
	cells, err := c.reader.Read()
	if err != nil {
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			err = badQuote(malformed.StartLine)
		}
		return Row{}, err
	}
	line, _ := c.reader.FieldPos(0)
	end := c.reader.InputOffset()
	switch {
	case end-c.source.rowStart > MaxRow:
		return Row{}, TooLong(line)
	case len(cells) > MaxColumns:
		return Row{}, errorAt(line, "the row has %d cells, over the limit of %d", len(cells), MaxColumns)
	}
	c.source.rowStart, c.source.line = end, line
	for i, cell := range cells {
		switch {
		case !c.source.isUntidy && (cell == "" || (cell[0] > ' ' && cell[len(cell)-1] > ' ')):
			// It is tidy as it is.
		case c.reader.LazyQuotes && strings.Contains(cell, "\n") && strings.Contains(cell, "\t"):
			return Row{}, badQuote(line) // An open quote has taken in the cells after it.
		case isASCII(cell):
			cells[i] = strings.TrimSpace(cell)
		case utf8.ValidString(cell):
			cells[i] = Tidy(cell)
		default:
			return Row{}, notUTF8(line)
		}
	}
	if last := len(cells) - 1; c.reader.Comma == ' ' && cells[last] == "" {
		cells = cells[:last] // Spaces at the end of a line are padding.
	}
	isUnended := end == c.source.read && c.source.last != '\n' && c.source.last != '\r'
	return Row{Position: report.Position{Line: line}, Cells: cells, Unended: isUnended}, nil
}

func badQuote(line int) error {
	return errorAt(line, `a quote is not closed, or is out of place: a cell with a quote in it must be in quotes from end to end, with each " inside written as ""`)
}

// boundedRows feeds the parser, and stops a row that never ends.
type boundedRows struct {
	from           io.Reader
	read, rowStart int64
	line           int // on which the last whole row began
	last           byte

	onQuote  func() // called before the parser is given a quote
	isUntidy bool   // whether there has been a quote, or a byte that is not ASCII
}

func (b *boundedRows) Read(p []byte) (int, error) {
	if b.read-b.rowStart > MaxRow {
		return 0, TooLong(b.line + 1)
	}
	n, err := b.from.Read(p)
	if n > 0 {
		b.read += int64(n)
		b.last = p[n-1]
	}
	hasQuote := bytes.IndexByte(p[:n], '"') >= 0
	if hasQuote {
		b.onQuote()
	}
	b.isUntidy = b.isUntidy || hasQuote || hasHighBit(p[:n])
	return n, err
}

// hasHighBit reports whether any byte is not ASCII. It looks at eight at a time.
func hasHighBit(p []byte) bool {
	var all uint64
	for ; len(p) >= 8; p = p[8:] {
		all |= binary.LittleEndian.Uint64(p)
	}
	return all&0x8080808080808080 != 0 || !isASCII(string(p))
}
