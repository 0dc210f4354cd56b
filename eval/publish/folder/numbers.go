package folder

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/internal/words"
)

// A Number is one figure of a named result.
type Number struct {
	Key   string // such as "main.interval.low"
	Value eval.Figure
	Text  string // the value, rounded as a paper shows it
}

// A grammar says what one of the two files of numbers holds, in any layout. Each
// figure has a line of its own, so that a line that is wrong names one.
type grammar struct {
	file       string
	head, foot string // the fixed lines
	separator  string // ends each figure's line but the last
	format     string // of a figure's line, given its key and its value
	line       *regexp.Regexp
	spell      func(Number) string
	// mend returns a value's text as it is if that is right, and otherwise what it should be.
	mend func(text string, n Number) string
}

var macros = grammar{
	file: MacrosFile,
	head: `% Written by Scorebook. In the preamble, \input this file; then \scorebook{KEY} gives a figure.
\providecommand{\scorebook}[1]{\ifcsname scorebook:\detokenize{#1}\endcsname\csname scorebook:\detokenize{#1}\endcsname\else\errmessage{Scorebook has no figure \detokenize{#1}}\fi}
\providecommand{\scorebookdefine}[2]{\expandafter\def\csname scorebook:\detokenize{#1}\endcsname{#2}}
`,
	format: `\scorebookdefine{%s}{%s}`,
	line:   regexp.MustCompile(`^\\scorebookdefine\{([\w.-]+)\}\{(.*)\}$`),
	spell:  func(n Number) string { return words.LaTeXNumber(n.Text) },
	mend:   mendRounding,
}

var fullNumbers = grammar{
	file: NumbersFile, head: "{\n", foot: "}\n", separator: ",",
	format: `  "%s": %s`,
	line:   regexp.MustCompile(`^  "([\w.-]+)": ([^,]*),?$`),
	spell:  inFull,
	mend:   func(_ string, n Number) string { return inFull(n) },
}

func inFull(n Number) string {
	text, _ := n.Value.MarshalJSON() // It cannot fail.
	return string(text)
}

// NumberFiles returns the text of [MacrosFile] and of [NumbersFile].
func NumberFiles(numbers []Number) (latex, json string) {
	return macros.write(numbers), fullNumbers.write(numbers)
}

func (g grammar) write(numbers []Number) string {
	lines := make([]string, len(numbers))
	for i, n := range numbers {
		lines[i] = fmt.Sprintf(g.format, n.Key, g.spell(n))
	}
	return g.head + strings.Join(lines, g.separator+"\n") + "\n" + g.foot
}

var (
	latexSigns = strings.NewReplacer(`\ensuremath{-}`, "-")
	decimal    = regexp.MustCompile(`^-?(?:0|[1-9]\d*)(?:\.(\d{1,20}))?$`)
)

// mendRounding lets a macro round its figure to any number of decimals, since that is a matter of layout.
func mendRounding(text string, n Number) string {
	const belowThreeDecimals = `\ensuremath{<}0.001`
	value, isPValue := n.Value.Value, strings.HasSuffix(n.Key, "p_value")
	if text == belowThreeDecimals && isPValue && value < 0.001 {
		return text
	}
	parts := decimal.FindStringSubmatch(latexSigns.Replace(text))
	if parts == nil || math.Abs(value) >= 1e15 {
		return words.LaTeXNumber(n.Value.String())
	}
	shown, _ := strconv.ParseFloat(parts[0], 64) // It has matched.
	decimals := len(parts[1])
	if isPValue {
		decimals = max(decimals, 3) // Otherwise 0.054 could be shown as 0.05, or as 0.
	}
	if math.Abs(shown-value) <= 0.5*math.Pow10(-decimals)+1e-12*math.Abs(value) {
		return text
	}
	return words.LaTeXNumber(strconv.FormatFloat(value, 'f', decimals, 64))
}

// check returns what is wrong with a file: it must give each figure once, and nothing else.
func (g grammar) check(text string, numbers []Number) (problems []string) {
	body, hasHead := strings.CutPrefix(text, g.head)
	body, hasFoot := strings.CutSuffix(body, "\n"+g.foot)
	if !hasHead || !hasFoot {
		return []string{g.file + " does not begin and end as it was written"}
	}
	due := map[string]Number{}
	for _, n := range numbers {
		due[n.Key] = n
	}
	lines := strings.Split(body, "\n")
	if body == "" {
		lines = nil
	}
	for i, line := range lines {
		if len(problems) == mostFaults {
			return problems
		}
		number := strings.Count(g.head, "\n") + i + 1
		found := g.line.FindStringSubmatch(line)
		if found == nil {
			problems = append(problems, fmt.Sprintf("%s, line %d, is no figure: %.300s", g.file, number, line))
			continue
		}
		n, isDue := due[found[1]]
		delete(due, found[1])
		should := fmt.Sprintf(g.format, n.Key, g.mend(found[2], n))
		if i < len(lines)-1 {
			should += g.separator
		}
		if !isDue {
			problems = append(problems, fmt.Sprintf("%s, line %d, has %.300s, which is repeated or is no figure of a named result", g.file, number, found[1]))
		} else if line != should {
			problems = append(problems, wrongLine(g.file, number, line, should))
		}
	}
	for _, n := range numbers {
		if _, isLacking := due[n.Key]; isLacking && len(problems) < mostFaults {
			problems = append(problems, fmt.Sprintf("%s lacks %s", g.file, n.Key))
		}
	}
	return problems
}
