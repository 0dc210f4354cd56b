//go:build !js

package render

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"

	"github.com/scorebook/scorebook/eval"
)

//go:embed *.html
var templateFiles embed.FS

//go:embed page.js
var script string

var pageTemplate = template.Must(template.New("page.html").Funcs(template.FuncMap{
	"figure":    figureText,
	"fixed":     decimals.figure,
	"byTarget":  Table.pageTables,
	"omitted":   Table.omitted,
	"corrected": dateOfCorrection,
	"effect":    effectText,
	"percent": func(f eval.Figure) string {
		if !f.Defined {
			return f.String()
		}
		return decimals(0).figure(eval.FigureOf(100*f.Value)) + "%"
	},
	"levels": levelsOf,
	"short":  func(text string) string { return shorten(text, 160) },
	"clip":   func(text string) string { return shorten(text, 400) },
	"svg":    func(p Plot) template.HTML { return template.HTML(p.svg()) }, // It has escaped its texts.
	"script": func() template.JS { return template.JS(script) },
	// The page's policy lets this script run, and no other.
	"scriptHash": func() string {
		sum := sha256.Sum256([]byte(script))
		return base64.StdEncoding.EncodeToString(sum[:])
	},
}).ParseFS(templateFiles, "*.html"))
