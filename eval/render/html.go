package render

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/eval"
)

//go:embed *.html
var templateFiles embed.FS

var pageTemplate = template.Must(template.New("page.html").Funcs(template.FuncMap{
	"figure": figureText,
	"fixed":  Decimals.Figure,
	"ends":   Decimals.Interval,
	"digits": decimalsOfOne,
	"percent": func(f eval.Figure) string {
		if !f.Defined {
			return f.String()
		}
		return fmt.Sprintf("%.0f%%", 100*f.Value)
	},
	"levels": levelsOf,
	"short":  func(text string) string { return shorten(text, 160) },
	"clip":   func(text string) string { return shorten(text, 400) },
	"word":   ShellWord,
	"image": func(p Plot) (template.URL, error) { // As an image, an SVG can run nothing.
		var svg bytes.Buffer
		err := p.Write(&svg, SVG)
		return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes())), err
	},
}).ParseFS(templateFiles, "*.html"))

// A level is a key of a map of coverages, with its figure.
type level struct {
	Name     string
	At       float64
	Coverage eval.Figure
}

func levelsOf(coverages map[string]eval.Figure) (levels []level) {
	for name, coverage := range coverages {
		at, _ := strconv.ParseFloat(name, 64) // It was written as a number.
		levels = append(levels, level{name, at, coverage})
	}
	slices.SortFunc(levels, func(a, b level) int { return cmp.Compare(a.At, b.At) })
	return levels
}

var shellSafe = regexp.MustCompile(`^[\w./][\w./,=:-]*$`)

// ShellWord quotes a text, if need be, so that a shell takes it as one word of a [PageSpec]'s command.
func ShellWord(text string) string {
	if shellSafe.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
