package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/scorebook/scorebook/store/ingest"
)

// emit prints a command's result: value as JSON, or else what text prints.
// Nothing is printed if a file has been written to standard output.
func (a *app) emit(value any, text func(*printer)) error {
	a.bar.clear()
	if a.emitted {
		return nil
	}
	a.emitted = true
	if a.reply != nil {
		return a.reply.take(value, text)
	}
	if a.json {
		return writeJSON(a.stdout, value)
	}
	p := printer{out: bufio.NewWriter(a.stdout)}
	text(&p)
	return p.out.Flush()
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// warn prints a line on standard error, where a failure to print has nowhere to go.
func (a *app) warn(format string, args ...any) {
	if a.reply != nil {
		a.reply.remark(fmt.Sprintf(format, args...))
		return
	}
	a.bar.clear()
	_, _ = fmt.Fprintln(a.stderr, visible(fmt.Sprintf(format, args...), "\n"))
}

func (a *app) fail(err error) {
	if a.reply != nil {
		a.reply.fail(err)
		return
	}
	a.warn("scorebook: %v", err)
	if a.json && a.started {
		failure := map[string]any{"error": err.Error()}
		if refusal, ok := errors.AsType[*ingest.RefusedError](err); ok {
			failure["faults"] = refusal.Faults
		}
		_ = a.emit(failure, nil)
	}
}

// visible escapes control characters other than those to keep, so that text
// from a log cannot drive the terminal.
func visible(text, keep string) string {
	var b strings.Builder
	for _, r := range text {
		if (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) && !strings.ContainsRune(keep, r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// A printer writes text for people. Its writer keeps any error until it is flushed.
type printer struct {
	out      *bufio.Writer
	hasBegun bool
}

// line prints no blank line at the very start.
func (p *printer) line(format string, args ...any) {
	if format == "" && !p.hasBegun {
		return
	}
	p.hasBegun = true
	_, _ = fmt.Fprintln(p.out, visible(fmt.Sprintf(format, args...), ""))
}

// lines prints text that has several.
func (p *printer) lines(text string) {
	p.hasBegun = true
	_, _ = fmt.Fprintln(p.out, visible(text, "\n"))
}

// table prints a blank line, then rows under a header whose names are separated by commas.
func table[T any](p *printer, header string, rows []T, cells func(T) []any) {
	if len(rows) == 0 {
		return
	}
	var lines [][]string
	for _, row := range rows {
		var texts []string
		for _, cell := range cells(row) {
			texts = append(texts, visible(fmt.Sprint(cell), ""))
		}
		lines = append(lines, texts)
	}
	alignNumbers(lines)
	p.line("")
	p.hasBegun = true
	w := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(w, strings.ReplaceAll(header, ", ", "\t"))
	for _, texts := range lines {
		_, _ = fmt.Fprintln(w, strings.Join(texts, "\t"))
	}
	_ = w.Flush()
}

var plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

// alignNumbers pads the numbers of each column but the first, so that their points line up.
func alignNumbers(lines [][]string) {
	width := func(cell string) int {
		if !plainNumber.MatchString(cell) {
			return 0
		}
		whole, _, _ := strings.Cut(cell, ".")
		return len(whole)
	}
	for k := 1; k < len(lines[0]); k++ {
		widest := 0
		for _, line := range lines {
			widest = max(widest, width(line[k]))
		}
		for _, line := range lines {
			if own := width(line[k]); own > 0 {
				line[k] = strings.Repeat(" ", widest-own) + line[k]
			}
		}
	}
}

const roomInList = 25

// firstFew prints what a list for people has room for, and says what is left.
func firstFew[T any](p *printer, items []T, print func(T)) {
	for _, item := range items[:min(len(items), roomInList)] {
		print(item)
	}
	if len(items) > roomInList {
		p.line("  and %d more: --json lists them", len(items)-roomInList)
	}
}
