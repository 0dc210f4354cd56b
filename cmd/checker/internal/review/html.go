package review

import (
	_ "embed"
	"html/template"
	"reflect"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/scorebook/scorebook/internal/release"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/reproduce"
)

//go:embed review.html
var templateText string

var reviewTemplate = template.Must(template.New("").Funcs(template.FuncMap{
	"join":    strings.Join,
	"word":    shellescape.Quote,
	"release": release.Current,
	"escaped": func(fragment string) template.HTML { return template.HTML(fragment) }, // Only a display's HTML is given.
	"plural":  func(n any, noun string) string { return words.Plural(reflect.ValueOf(n).Int(), noun) },
}).Parse(templateText))

// HTML returns the review as a fragment of a page. Text from the files stays text.
func (r *Review) HTML() (string, error) {
	content := struct {
		*Review
		Shown, Folded []Result
		Stale         []string
	}{Review: r}
	for _, result := range r.Results {
		if len(result.Names) > 0 || result.Status != reproduce.Match {
			content.Shown = append(content.Shown, result)
		} else {
			content.Folded = append(content.Folded, result)
		}
		if result.Stale {
			content.Stale = append(content.Stale, result.Names...)
		}
	}
	var html strings.Builder
	err := reviewTemplate.Execute(&html, content)
	return html.String(), err
}
