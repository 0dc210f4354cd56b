package publish

import (
	"fmt"
	"strings"

	"github.com/scorebook/scorebook/eval/render"
)

const macrosHeader = `% Written by Scorebook. In the preamble, \input this file; then \scorebook{KEY} gives a figure.
\providecommand{\scorebook}[1]{\ifcsname scorebook:\detokenize{#1}\endcsname\csname scorebook:\detokenize{#1}\endcsname\else\errmessage{Scorebook has no figure \detokenize{#1}}\fi}
\providecommand{\scorebookdefine}[2]{\expandafter\def\csname scorebook:\detokenize{#1}\endcsname{#2}}
`

// addNumbers writes each figure on a line of its own, so that a line that differs names one.
func (p *paper) addNumbers() {
	var macros, keys []string
	for _, r := range p.results {
		for _, n := range r.table.Numbers() {
			key := r.name + "." + n.Key
			value, _ := n.Value.MarshalJSON() // It cannot fail.
			macros = append(macros, fmt.Sprintf(`\scorebookdefine{%s}{%s}`, key, render.LaTeXNumber(n.Text)))
			keys = append(keys, fmt.Sprintf("  %q: %s", key, value))
		}
	}
	p.texts[macrosFile] = macrosHeader + strings.Join(macros, "\n") + "\n"
	p.texts[numbersFile] = "{\n" + strings.Join(keys, ",\n") + "\n}\n"
}
