package render

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/scorebook/scorebook/internal/words"
)

// A TableFormat is a way to write a table.
type TableFormat string

// The formats for tables.
const (
	// LaTeXTable needs the package booktabs. It is a tabular and a note, to put inside a table of your own.
	LaTeXTable    TableFormat = "latex"
	MarkdownTable TableFormat = "markdown"
	// CSVTable has the note in a last column, and is as safe in a spreadsheet as [CSV].
	CSVTable TableFormat = "csv"
	// TextTable is for a terminal. It has no note.
	TextTable TableFormat = "text"
)

// Write writes the table. Text from the log stays text in each format.
func (t Table) Write(w io.Writer, format TableFormat) (err error) {
	switch format {
	case LaTeXTable:
		_, err = io.WriteString(w, t.latex())
	case MarkdownTable:
		_, err = io.WriteString(w, t.markdown())
	case CSVTable:
		err = csv.NewWriter(w).WriteAll(t.csv())
	case TextTable:
		for _, line := range t.padded(words.OneLine, nil) {
			_, err = fmt.Fprintln(w, strings.TrimRight(strings.Join(line, "  "), " "))
		}
	default:
		err = fmt.Errorf("%q is not a format for tables: use latex, markdown or csv", format)
	}
	return err
}

// lines returns the header and then the rows, with each interval in one cell. A nil number leaves numbers as they are.
func (t Table) lines(text, number func(string) string) (lines [][]string) {
	for _, c := range t.columns {
		if lines == nil {
			lines = make([][]string, len(c.cells)+1)
		}
		lines[0] = append(lines[0], text(c.header))
		for i, cell := range c.cells {
			if c.highs != nil && cell != "n/a" {
				cell = fmt.Sprintf("[%s, %s]", cell, c.highs[i])
			}
			if !c.isNumber {
				cell = text(cell)
			} else if number != nil {
				cell = number(cell)
			}
			lines[i+1] = append(lines[i+1], cell)
		}
	}
	return lines
}

// padded is lines with text to the left and numbers to the right. A target's
// numbers have the same decimals, so their points are then aligned.
func (t Table) padded(text, number func(string) string) [][]string {
	const widest = 60 // One long name does not widen every line.
	lines := t.lines(text, number)
	for k, c := range t.columns {
		width := 3
		for _, line := range lines {
			width = max(width, min(utf8.RuneCountInString(line[k]), widest))
		}
		if !c.isNumber {
			width = -width
		}
		for _, line := range lines {
			line[k] = fmt.Sprintf("%*s", width, line[k])
		}
	}
	return lines
}

// csv gives each end of an interval a column.
func (t Table) csv() [][]string {
	whole := t.columns
	t.columns = nil
	for _, c := range whole {
		if c.highs != nil {
			t.columns = append(t.columns, tableColumn{header: "95% low", cells: c.cells, isNumber: true})
			c = tableColumn{header: "95% high", cells: c.highs, isNumber: true}
		}
		t.columns = append(t.columns, c)
	}
	lines := t.lines(inert, nil)
	for i := range lines {
		lines[i] = append(lines[i], map[int]string{0: "note", 1: t.Note}[i])
	}
	return lines
}

func (t Table) markdown() string {
	var b strings.Builder
	for i, line := range t.padded(words.Markdown, nil) {
		fmt.Fprintf(&b, "| %s |\n", strings.Join(line, " | "))
		if i > 0 {
			continue
		}
		for k, c := range t.columns {
			b.WriteString("|" + strings.Repeat("-", utf8.RuneCountInString(line[k])+1) + map[bool]string{true: ":", false: "-"}[c.isNumber])
		}
		b.WriteString("|\n")
	}
	if t.Note != "" {
		fmt.Fprintf(&b, "\n%s\n", words.Markdown(t.Note))
	}
	return b.String()
}

func (t Table) latex() string {
	var b strings.Builder
	b.WriteString(`\begin{tabular}{`)
	for _, c := range t.columns {
		b.WriteString(map[bool]string{true: "r", false: "l"}[c.isNumber])
	}
	b.WriteString("}\n\\toprule\n")
	for i, line := range t.padded(words.LaTeX, words.LaTeXNumber) {
		fmt.Fprintf(&b, "%s \\\\\n", strings.Join(line, " & "))
		if i == 0 {
			b.WriteString("\\midrule\n")
		}
	}
	fmt.Fprintf(&b, "\\bottomrule\n\\end{tabular}\n\\par\\smallskip{\\footnotesize %s\\par}\n", words.LaTeX(t.Note))
	return b.String()
}

func (t Table) isEmpty() bool { return len(t.columns) == 0 || len(t.columns[0].cells) == 0 }

// inert stops a spreadsheet from running text as a formula. Text that looks as if
// it had been through here gets an apostrophe too, so that it can be undone.
func inert(text string) string {
	if strings.IndexAny(strings.TrimLeft(text, " \n'"), "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}

// Files yields the table's files in a published folder, each with its path, for the result that has the given name.
func (t Table) Files(name string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for _, extension := range slices.Sorted(maps.Keys(tableExtensions)) {
			var content bytes.Buffer
			_ = t.Write(&content, tableExtensions[extension]) // A buffer takes anything, and the format is one of ours.
			if !yield(tablesFolder+name+extension, content.Bytes()) {
				return
			}
		}
	}
}

const tablesFolder = "tables/"

var tableExtensions = map[string]TableFormat{".tex": LaTeXTable, ".md": MarkdownTable, ".csv": CSVTable}

// IsTableFile reports whether a reader would take a path in a published folder for one of [Table.Files].
func IsTableFile(name string) bool {
	name = strings.ToLower(name)
	isHidden := strings.HasPrefix(path.Base(name), ".") // macOS leaves such a file beside each other one.
	return strings.HasPrefix(name, tablesFolder) && tableExtensions[path.Ext(name)] != "" && !isHidden
}
