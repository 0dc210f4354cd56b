package words

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// OneLine puts a space in the place of each character that could drive a terminal, or end a line.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}

// Markdown escapes a text so that Markdown shows it as it is, on one line.
func Markdown(text string) string {
	var b strings.Builder
	for _, r := range OneLine(text) {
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

var latexSigns = strings.NewReplacer("-", `\ensuremath{-}`, "<", `\ensuremath{<}`, "Infinity", `\ensuremath{\infty}`)

// LaTeXNumber writes a rounded number for LaTeX, inside mathematics or out.
func LaTeXNumber(text string) string { return latexSigns.Replace(text) }

// After a line's end, LaTeX would take a bracket or a star as an argument. Hyphens would join into dashes.
var latexSpecials = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	`[`, `{[}`, `]`, `{]}`, `*`, `{*}`, "`", `\textasciigrave{}`, `"`, `\texttt{\char34}`, `--`, `-{}-{}`,
	`−`, `\ensuremath{-}`,
)

// LaTeX gives pdfLaTeX the code of a character that it would stop at. Engines that know Unicode get the character.
func LaTeX(text string) string {
	const accents = "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327"
	var b strings.Builder
	for _, r := range latexSpecials.Replace(norm.NFC.String(OneLine(text))) {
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
