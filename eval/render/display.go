package render

import (
	_ "embed"
	"html/template"
	"strings"

	"github.com/scorebook/scorebook/eval/analysis"
)

// A Display is a result as another program shows it among its own output, as a notebook does.
type Display struct {
	// Conclusion is the answer in words. It has a line for each verdict, and is empty if the result gives none.
	Conclusion string
	// HTML is a fragment with the conclusion, the tables, the findings and the counts. It has no style of its own.
	HTML string
	// Warnings qualify the figures, and say whose figures they are.
	Warnings []string
}

//go:embed display.tmpl
var displayText string

// displayTemplate shares nothing with the page's, so that a program can show a result without linking the plots.
var displayTemplate = template.Must(template.New("").Funcs(template.FuncMap{
	"byTarget": Table.pageTables,
	"clip":     func(text string) string { return shorten(text, 400) },
	"omitted":  Table.omitted,
}).Parse(displayText))

// DisplayOf returns a result's display.
func DisplayOf(r *analysis.Result) (Display, error) {
	s := statementOf(r)
	fragment := struct {
		*statement
		Counts []string
	}{s, countLines(r)}
	var html strings.Builder
	err := displayTemplate.Execute(&html, fragment)
	return Display{Conclusion: strings.Join(s.Sentences, "\n"), HTML: html.String(), Warnings: s.Warnings}, err
}
