//go:build !js

package render

import (
	"cmp"
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/image/font/sfnt"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
	"gonum.org/v1/plot/vg/vgimg"
)

// An ImageFormat is a file format for plots, named by its usual extension.
type ImageFormat string

// The formats for plots.
const (
	SVG ImageFormat = "svg"
	PNG ImageFormat = "png"
	PDF ImageFormat = "pdf"
)

// Write draws the plot. As SVG or PDF it has the same bytes on any machine, so that a
// published one can be checked. The plotting library's own writers do not promise that.
func (p Plot) Write(w io.Writer, format ImageFormat) (err error) {
	switch format {
	case SVG:
		_, err = io.WriteString(w, svgPrologue+p.svg()+"\n")
	case PDF:
		_, err = io.WriteString(w, p.pdf())
	case PNG:
		canvas := vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(p.width, p.height), vgimg.UseDPI(300))}
		p.draw(draw.New(substituting{canvas}))
		_, err = canvas.WriteTo(w)
	default:
		err = fmt.Errorf("%q is not a format for plots: use svg, png or pdf", format)
	}
	return err
}

// draw leaves a plot empty if its axes are too long to be marked, as after a mistyped number.
func (p Plot) draw(canvas draw.Canvas) {
	const longest = 1e100
	drawn := *p.plot
	if x, y := drawn.X, drawn.Y; max(x.Max, -x.Min, y.Max, -y.Min) >= longest {
		drawn = *newPlot("The numbers are too large to draw.", "", "")
	}
	widen(&drawn.X)
	widen(&drawn.Y)
	drawn.Draw(canvas)
}

// widen gives some length to the axis of a constant series.
func widen(axis *plot.Axis) {
	if length := axis.Max - axis.Min; length >= 0 && length < max(1e-9*math.Abs(axis.Max), 1e-100) {
		margin := max(math.Abs(axis.Max)/10, 1)
		axis.Min, axis.Max = axis.Min-margin, axis.Max+margin
	}
}

// A mark is one thing that a plot draws: a line, a filled shape, a dot or a text.
type mark struct {
	colour color.NRGBA
	path   vg.Path   // of a line or a shape
	width  vg.Length // of a line; zero for anything else
	dashes []vg.Length

	at     vg.Point  // the centre of a dot, or where a text begins
	radius vg.Length // of a dot
	text   string
	size   vg.Length // of a text
	angle  float64   // by which a text, and its position, are turned about the origin
}

// marks returns what the plot draws, in order. Its plotters turn nothing but text, and draw no arc but a dot.
func (p Plot) marks() (marks []mark) {
	var canvas recorder.Canvas
	p.draw(draw.NewCanvas(&canvas, p.width, p.height))
	var pen mark
	for _, action := range canvas.Actions {
		switch a := action.(type) {
		case *recorder.SetColor:
			pen.colour, _ = color.NRGBAModel.Convert(cmp.Or[color.Color](a.Color, color.Black)).(color.NRGBA)
		case *recorder.SetLineWidth:
			pen.width = a.Width
		case *recorder.SetLineDash:
			pen.dashes = a.Dashes
		case *recorder.Rotate:
			pen.angle = a.Angle
		case *recorder.Pop:
			pen.angle = 0
		case *recorder.FillString:
			marks = append(marks, mark{colour: pen.colour, at: a.Point, text: a.String, size: a.Size, angle: pen.angle})
		case *recorder.Stroke:
			if pen.width > 0 {
				marks = append(marks, mark{colour: pen.colour, path: a.Path, width: pen.width, dashes: pen.dashes})
			}
		case *recorder.Fill:
			shape := mark{colour: pen.colour, path: a.Path}
			if len(a.Path) > 1 && a.Path[1].Type == vg.ArcComp {
				shape = mark{colour: pen.colour, at: a.Path[1].Pos, radius: a.Path[1].Radius}
			}
			marks = append(marks, shape)
		}
	}
	return marks
}

// coordinates writes numbers with so many decimals, and spaces between. Their last bits differ
// between processors, and must not decide which way a half is rounded.
func coordinates(decimals int, values ...vg.Length) string {
	scale := math.Pow10(decimals)
	texts := make([]string, len(values))
	for i, value := range values {
		settled := math.Round(float64(value)*scale*1e5) / 1e5
		texts[i] = strconv.FormatFloat(float64(int64(math.Round(settled)))/scale, 'f', -1, 64)
	}
	return strings.Join(texts, " ")
}

func plotFace() *sfnt.Font { return font.DefaultCache.Lookup(plotFont, 1).Face }

func glyphOf(face *sfnt.Font, r rune) sfnt.GlyphIndex {
	glyph, _ := face.GlyphIndex(nil, r) // It is zero if the font has none.
	return glyph
}

// Undrawable returns the plot's characters that its font lacks, such as Chinese
// ones. In PNG and PDF each is drawn as a question mark. SVG leaves them to the viewer.
func (p Plot) Undrawable() (lacking []rune) {
	for _, m := range p.marks() {
		lacking = append(lacking, []rune(m.text)...)
	}
	slices.Sort(lacking)
	face := plotFace()
	return slices.DeleteFunc(slices.Compact(lacking), func(r rune) bool { return glyphOf(face, r) != 0 })
}

// drawable returns a text with a question mark for each character that the font lacks.
func drawable(text string) string {
	face := plotFace()
	return strings.Map(func(r rune) rune {
		if glyphOf(face, r) == 0 {
			return '?'
		}
		return r
	}, text)
}

// A substituting canvas draws each text as [drawable] gives it.
type substituting struct{ vg.CanvasSizer }

func (c substituting) FillString(face font.Face, at vg.Point, text string) {
	c.CanvasSizer.FillString(face, at, drawable(text))
}
