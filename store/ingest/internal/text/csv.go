package text

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Row is a table's cells, trimmed. It is good until the next is read.
type Row struct {
	Line  int
	Cells []string
}

// A CSV reads delimited text.
type CSV struct {
	window    window
	reader    *csv.Reader
	delimiter rune
}

// NewCSV returns a reader of r.
func NewCSV(r io.Reader, delimiter rune) *CSV {
	c := &CSV{window: window{source: r}, delimiter: delimiter}
	c.reader = c.parser(bufio.NewReaderSize(&c.window, 64<<10))
	c.reader.ReuseRecord, c.reader.TrimLeadingSpace = true, false // trim does that for less
	return c
}

func (c *CSV) parser(r io.Reader) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = c.delimiter, -1, c.delimiter != '\t'
	return reader
}

// Next returns the next row that is not blank, or [io.EOF].
func (c *CSV) Next() (Row, error) {
	for {
		cells, err := c.reader.Read()
		malformed, _ := errors.AsType[*csv.ParseError](err)
		if err != nil && malformed == nil {
			return Row{}, err
		}
		raw, line := c.window.take(c.reader.InputOffset(), "\r\n")
		ascii := isASCII(raw)
		switch {
		case len(raw) > MaxRow:
			c.window.lines = line - 1
			return Row{}, c.window.tooLong()
		case !ascii && !utf8.Valid(raw):
			return Row{}, notUTF8(line)
		case malformed != nil:
			if cells = c.salvage(raw); cells == nil {
				return Row{}, errorAt(line, `a quote is not closed, or text follows it: inside a quoted cell, write " as ""`)
			}
		}
		if len(cells) > MaxColumns {
			return Row{}, errorAt(line, "the row has %d cells, over the limit of %d", len(cells), MaxColumns)
		}
		if trim(cells, ascii) {
			return Row{line, cells}, nil
		}
	}
}

func isASCII(text []byte) bool {
	var all byte
	for _, c := range text {
		all |= c
	}
	return all < utf8.RuneSelf
}

func notUTF8(line int) error {
	return errorAt(line, "the text is not UTF-8: save it as UTF-8, or name its encoding, as in --encoding windows-1252")
}

var paddedQuote = regexp.MustCompile(`"[ \x{a0}]+([,;|\t]|\r?\n?$)`)

// salvage reads two slips of typing that have one meaning: space around a quoted
// cell, and a quote inside an unquoted one. It keeps to one line, because reading
// the whole file so loosely would let an open quote swallow rows unseen.
func (c *CSV) salvage(raw []byte) []string {
	if bytes.Contains(bytes.TrimSpace(raw), newline) {
		return nil
	}
	raw = paddedQuote.ReplaceAll(raw, []byte(`"$1`))
	cells, err := c.parser(bytes.NewReader(raw)).Read()
	if errors.Is(err, csv.ErrBareQuote) {
		lazy := c.parser(bytes.NewReader(append(bytes.TrimRight(raw, "\r\n"), '\n')))
		lazy.LazyQuotes = true
		if cells, err = lazy.Read(); err == nil && strings.HasSuffix(cells[len(cells)-1], "\n") {
			return nil
		}
	}
	if err != nil {
		return nil
	}
	return cells
}

// trim reports whether any cell has something left.
func trim(cells []string, ascii bool) (filled bool) {
	for i, cell := range cells {
		if cells[i] = strings.TrimSpace(cell); !ascii {
			cells[i] = Tidy(cell)
		}
		filled = filled || cells[i] != ""
	}
	return filled
}

var invisible = strings.NewReplacer("\u00a0", " ", "\u200b", "", "\ufeff", "")

// Tidy trims text, and gives one spelling to what looks the same: composed
// accents (NFC), and plain spaces. Otherwise a key typed on one system would
// not meet the same key typed on another.
func Tidy(s string) string { return strings.TrimSpace(norm.NFC.String(invisible.Replace(s))) }
