package render

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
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
		for _, line := range t.padded(oneLine, nil) {
			_, err = fmt.Fprintln(w, strings.TrimRight(strings.Join(line, "  "), " "))
		}
	default:
		err = fmt.Errorf("%q is not a format for tables: use latex, markdown or csv", format)
	}
	return err
}

// lines returns the header and then the rows. A nil number leaves numbers as they are.
func (t Table) lines(text, number func(string) string) (lines [][]string) {
	for _, c := range t.columns {
		if lines == nil {
			lines = make([][]string, len(c.cells)+1)
		}
		lines[0] = append(lines[0], text(c.header))
		for i, cell := range c.cells {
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

// padded is lines with text to the left and numbers to the right. A column's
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

func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}

func (t Table) csv() [][]string {
	lines := t.lines(inert, nil)
	for i := range lines {
		lines[i] = append(lines[i], map[int]string{0: "note", 1: t.Note}[i])
	}
	return lines
}

// MarkdownText escapes a text so that Markdown shows it as it is, on one line.
func MarkdownText(text string) string {
	var b strings.Builder
	for _, r := range oneLine(text) {
		switch {
		case strings.ContainsRune("<>&", r):
			fmt.Fprintf(&b, "&#%d;", r)
		case strings.ContainsRune("\\`*_[]|~$#!@", r):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

func (t Table) markdown() string {
	var b strings.Builder
	for i, line := range t.padded(MarkdownText, nil) {
		fmt.Fprintf(&b, "| %s |\n", strings.Join(line, " | "))
		if i > 0 {
			continue
		}
		for k, c := range t.columns {
			b.WriteString("|" + strings.Repeat("-", utf8.RuneCountInString(line[k])+1) + map[bool]string{true: ":", false: "-"}[c.isNumber])
		}
		b.WriteString("|\n")
	}
	return b.String() + "\n" + MarkdownText(t.Note) + "\n"
}

func (t Table) latex() string {
	var b strings.Builder
	b.WriteString(`\begin{tabular}{`)
	for _, c := range t.columns {
		b.WriteString(map[bool]string{true: "r", false: "l"}[c.isNumber])
	}
	b.WriteString("}\n\\toprule\n")
	for i, line := range t.padded(latexText, LaTeXNumber) {
		fmt.Fprintf(&b, "%s \\\\\n", strings.Join(line, " & "))
		if i == 0 {
			b.WriteString("\\midrule\n")
		}
	}
	fmt.Fprintf(&b, "\\bottomrule\n\\end{tabular}\n\\par\\smallskip{\\footnotesize %s\\par}\n", latexText(t.Note))
	return b.String()
}

var latexSigns = strings.NewReplacer("-", `\ensuremath{-}`, "<", `\ensuremath{<}`, "Infinity", `\ensuremath{\infty}`)

// LaTeXNumber writes the text of a [Number] for LaTeX, inside mathematics or out.
func LaTeXNumber(text string) string { return latexSigns.Replace(text) }

// After a line's end, LaTeX would take a bracket or a star as an argument. Hyphens would join into dashes.
var latexSpecials = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	`[`, `{[}`, `]`, `{]}`, `*`, `{*}`, "`", `\textasciigrave{}`, `"`, `\texttt{\char34}`, `--`, `-{}-{}`,
)

// latexText gives pdfLaTeX the code of a character that it would stop at. Engines that know Unicode get the character.
func latexText(text string) string {
	const accents = "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327"
	var b strings.Builder
	for _, r := range latexSpecials.Replace(norm.NFC.String(oneLine(text))) {
		parts := []rune(norm.NFD.String(string(r)))
		isAccented := r < 0x180 && len(parts) == 2 && strings.ContainsRune(accents, parts[1])
		if r <= unicode.MaxASCII || isAccented || strings.ContainsRune("ßæÆøØłŁœŒ", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, `\ifdefined\Umathcode %c\else{[}%U{]}\fi{}`, r, r)
		}
	}
	return b.String()
}
