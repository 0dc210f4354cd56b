package render

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// An ImageFormat is a file format for plots, named by its usual extension.
type ImageFormat string

// The formats for plots.
const (
	SVG ImageFormat = "svg"
	PNG ImageFormat = "png"
	PDF ImageFormat = "pdf"
)

// Write draws the plot.
func (p Plot) Write(w io.Writer, format ImageFormat) error {
	var canvas vg.CanvasWriterTo
	switch format {
	case SVG:
		canvas = vgsvg.New(p.width, p.height)
	case PDF:
		canvas = outlining{vgpdf.New(p.width, p.height)}
	case PNG:
		canvas = outlining{vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(p.width, p.height), vgimg.UseDPI(300))}}
	default:
		return fmt.Errorf("%q is not a format for plots: use svg, png or pdf", format)
	}
	p.plot.Draw(draw.New(canvas))
	_, err := canvas.WriteTo(w)
	return err
}

// Undrawable returns the plot's characters that its font lacks, such as Chinese
// ones. In PNG and PDF each is drawn as a question mark. SVG leaves them to the viewer.
func (p Plot) Undrawable() (lacking []rune) {
	var canvas recorder.Canvas
	p.plot.Draw(draw.NewCanvas(&canvas, p.width, p.height))
	face := font.DefaultCache.Lookup(p.plot.Title.TextStyle.Font, 1).Face
	for _, action := range canvas.Actions {
		if text, isText := action.(*recorder.FillString); isText {
			lacking = append(lacking, []rune(text.String)...)
		}
	}
	slices.Sort(lacking)
	return slices.DeleteFunc(slices.Compact(lacking), func(r rune) bool { return glyphOf(face, r) != 0 })
}

func glyphOf(face *sfnt.Font, r rune) sfnt.GlyphIndex {
	glyph, _ := face.GlyphIndex(nil, r) // It is zero if the font has none.
	return glyph
}

// An outlining canvas draws text that is not ASCII as shapes. The PDF library would garble it.
type outlining struct{ vg.CanvasWriterTo }

func (c outlining) FillString(face font.Face, at vg.Point, text string) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		c.CanvasWriterTo.FillString(face, at, text)
		return
	}
	em := fixed.I(int(face.Face.UnitsPerEm()))
	scale := face.Font.Size / vg.Length(em)
	for _, r := range text {
		glyph := glyphOf(face.Face, r)
		if glyph == 0 {
			glyph = glyphOf(face.Face, '?')
		}
		segments, _ := face.Face.LoadGlyph(nil, glyph, em, nil) // The font is built in, and sound.
		if len(segments) > 0 {
			c.Fill(outline(segments, at, scale))
		}
		advance, _ := face.Face.GlyphAdvance(nil, glyph, em, 0)
		at.X += vg.Length(advance) * scale
	}
}

func outline(segments sfnt.Segments, origin vg.Point, scale vg.Length) (path vg.Path) {
	var last vg.Point
	for _, s := range segments {
		var points [3]vg.Point
		for i, p := range s.Args {
			points[i] = vg.Point{X: origin.X + vg.Length(p.X)*scale, Y: origin.Y - vg.Length(p.Y)*scale}
		}
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			path.Move(points[0])
			last = points[0]
		case sfnt.SegmentOpLineTo:
			path.Line(points[0])
			last = points[0]
		case sfnt.SegmentOpQuadTo: // PDF has only cubic curves.
			path.CubeTo(last.Add(points[0].Sub(last).Scale(2.0/3)), points[1].Add(points[0].Sub(points[1]).Scale(2.0/3)), points[1])
			last = points[1]
		case sfnt.SegmentOpCubeTo:
			path.CubeTo(points[0], points[1], points[2])
			last = points[2]
		}
	}
	return path
}
