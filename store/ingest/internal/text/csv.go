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
	Position
	Cells   []string
	Quoted  bool // whether its first cell is in quotes
	Unended bool // whether the file stops with no line end after it
}

// A CSV reads delimited text.
type CSV struct {
	window    window
	reader    *csv.Reader
	delimiter rune

	buffered *bufio.Reader // which reader reads from
	split    int64         // how many bytes have been read without it
	cells    []string
}

// NewCSV returns a reader of r, with a delimiter in ASCII. If the delimiter is a space, so is a run of spaces.
func NewCSV(r io.Reader, delimiter rune) *CSV {
	c := &CSV{window: window{source: r}, delimiter: delimiter}
	c.buffered = bufio.NewReaderSize(&c.window, 64<<10)
	c.reader = c.parser(c.buffered)
	c.reader.ReuseRecord = true
	c.reader.TrimLeadingSpace = delimiter == ' ' // otherwise trim does that for less
	return c
}

func (c *CSV) parser(r io.Reader) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma = c.delimiter
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = c.delimiter != '\t'
	return reader
}

// read cuts a line that has no quote at each delimiter, which takes half the
// time of the library. Any other line is the library's.
func (c *CSV) read() ([]string, error) {
	ahead, _ := c.buffered.Peek(c.buffered.Buffered()) // So much is there.
	end := bytes.IndexByte(ahead, '\n')
	if end < 0 || c.delimiter == ' ' || bytes.IndexByte(ahead[:end], '"') >= 0 {
		return c.reader.Read()
	}
	line, delimiter, start := string(ahead[:end]), byte(c.delimiter), 0
	c.cells = c.cells[:0]
	for i := range len(line) {
		if line[i] == delimiter {
			c.cells = append(c.cells, line[start:i])
			start = i + 1
		}
	}
	c.cells = append(c.cells, line[start:])
	c.split += int64(end + 1)
	_, err := c.buffered.Discard(end + 1)
	return c.cells, err
}

// Next returns the next row that is not blank, or [io.EOF].
func (c *CSV) Next() (Row, error) {
	for {
		cells, err := c.read()
		malformed, _ := errors.AsType[*csv.ParseError](err)
		if err != nil && malformed == nil {
			return Row{}, err
		}
		raw, line := c.window.take(c.reader.InputOffset()+c.split, "\r\n")
		ascii := isASCII(raw)
		switch {
		case len(raw) > MaxRow:
			return Row{}, TooLong(line)
		case !ascii && !utf8.Valid(raw):
			return Row{}, notUTF8(line)
		case malformed != nil:
			cells = c.salvage(raw)
			if cells == nil {
				return Row{}, errorAt(line, `a quote is not closed, or text follows it: inside a quoted cell, write " as ""`)
			}
		}
		if len(cells) > MaxColumns {
			return Row{}, errorAt(line, "the row has %d cells, over the limit of %d", len(cells), MaxColumns)
		}
		if !trim(cells, ascii) {
			continue
		}
		if c.delimiter == ' ' && bytes.HasSuffix(bytes.TrimRight(raw, "\r\n"), []byte(" ")) && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1] // padding, and not an empty cell
		}
		last := raw[len(raw)-1]
		return Row{Position: Position{Line: line}, Cells: cells, Quoted: raw[0] == '"', Unended: last != '\n' && last != '\r'}, nil
	}
}

func isASCII[T string | []byte](text T) bool {
	var all byte
	for ; len(text) >= 8; text = text[8:] { // Eight at a time is three times as quick.
		all |= text[0] | text[1] | text[2] | text[3] | text[4] | text[5] | text[6] | text[7]
	}
	for i := range len(text) {
		all |= text[i]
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
		cells, err = lazy.Read()
		if err == nil && strings.HasSuffix(cells[len(cells)-1], "\n") {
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
		switch {
		case !ascii:
			cells[i] = Tidy(cell)
		case cell != "" && (cell[0] <= ' ' || cell[len(cell)-1] <= ' '):
			cells[i] = strings.TrimSpace(cell)
		}
		filled = filled || cells[i] != ""
	}
	return filled
}

var invisible = strings.NewReplacer("\u00a0", " ", "\u200b", "", "\ufeff", "")

// Tidy trims text, and gives one spelling to what looks the same: composed
// accents (NFC), and plain spaces. Otherwise a key typed on one system would
// not meet the same key typed on another.
func Tidy(s string) string {
	if !isASCII(s) {
		s = norm.NFC.String(invisible.Replace(s))
	}
	return strings.TrimSpace(s)
}
