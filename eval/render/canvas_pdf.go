//go:build !js

package render

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/vg"
)

// A pdfPage gathers the drawing operators of a PDF's only page. Letters are
// drawn as shapes, so that any alphabet comes out right and no font needs embedding.
type pdfPage struct {
	strings.Builder
	face   *sfnt.Font
	glyphs map[sfnt.GlyphIndex]bool // those that it uses
}

// pdf returns the plot as a file with no date and no compression.
func (p Plot) pdf() string {
	page := pdfPage{face: plotFace(), glyphs: map[sfnt.GlyphIndex]bool{}}
	for _, m := range p.marks() {
		page.add(m)
	}
	const firstGlyph = 5 // the number of its object
	var names, forms []string
	for i, glyph := range slices.Sorted(maps.Keys(page.glyphs)) {
		names = append(names, fmt.Sprintf("/G%d %d 0 R", glyph, firstGlyph+i))
		forms = append(forms, pdfStream("/Subtype /Form /BBox [-4096 -4096 4096 4096] ", page.outline(glyph)))
	}
	return pdfFile(append([]string{
		"<< /Type /Catalog /Pages 2 0 R >>",
		"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		fmt.Sprintf("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 %v %v] /Contents 4 0 R /Resources << /XObject << %s >> >> >>",
			p.width, p.height, strings.Join(names, " ")),
		pdfStream("", page.String()),
	}, forms...))
}

func (page *pdfPage) add(m mark) {
	colour := coordinates(3, vg.Length(m.colour.R)/255, vg.Length(m.colour.G)/255, vg.Length(m.colour.B)/255)
	fmt.Fprintf(&page.Builder, "q 1 j %s rg %[1]s RG\n", colour)
	for _, step := range m.path {
		if step.Type == vg.CloseComp {
			page.WriteString("h\n")
		} else {
			fmt.Fprintf(&page.Builder, "%s %s\n", coordinates(2, step.Pos.X, step.Pos.Y), map[int]string{vg.MoveComp: "m", vg.LineComp: "l"}[step.Type])
		}
	}
	switch {
	case m.text != "":
		page.addText(m)
	case m.radius > 0: // A dot is a line of no length, with round ends.
		fmt.Fprintf(&page.Builder, "1 J %s w %s m %[2]s l S\n", coordinates(2, 2*m.radius), coordinates(2, m.at.X, m.at.Y))
	case m.width > 0:
		fmt.Fprintf(&page.Builder, "%s w [%s] 0 d S\n", coordinates(2, m.width), coordinates(2, m.dashes...))
	default:
		page.WriteString("f\n")
	}
	page.WriteString("Q\n")
}

// em asks the font for lengths in its own units.
func (page *pdfPage) em() fixed.Int26_6 { return fixed.Int26_6(page.face.UnitsPerEm()) }

func (page *pdfPage) addText(m mark) {
	sin, cos := vg.Length(math.Sin(m.angle)), vg.Length(math.Cos(m.angle))
	scale := m.size / vg.Length(page.em())
	fmt.Fprintf(&page.Builder, "%s 0 0 cm %s %s cm\n", coordinates(3, cos, sin, -sin, cos), coordinates(6, scale, 0, 0, -scale), coordinates(2, m.at.X, m.at.Y))
	for _, r := range drawable(m.text) {
		glyph := glyphOf(page.face, r)
		advance, _ := page.face.GlyphAdvance(nil, glyph, page.em(), 0) // The font is built in, and sound.
		fmt.Fprintf(&page.Builder, "/G%d Do 1 0 0 1 %d 0 cm\n", glyph, advance)
		page.glyphs[glyph] = true
	}
}

// outline returns the operators that fill a glyph.
func (page *pdfPage) outline(glyph sfnt.GlyphIndex) string {
	segments, _ := page.face.LoadGlyph(nil, glyph, page.em(), nil)
	if len(segments) == 0 {
		return ""
	}
	var b strings.Builder
	var last fixed.Point26_6
	for _, s := range segments {
		points, operator := s.Args[:1], "l"
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			operator = "m"
		case sfnt.SegmentOpQuadTo: // A TrueType font has only such curves, and PDF only cubic ones.
			towards := func(end fixed.Point26_6) fixed.Point26_6 {
				return fixed.Point26_6{X: (end.X + 2*s.Args[0].X) / 3, Y: (end.Y + 2*s.Args[0].Y) / 3}
			}
			points, operator = []fixed.Point26_6{towards(last), towards(s.Args[1]), s.Args[1]}, "c"
		}
		for _, last = range points {
			fmt.Fprintf(&b, "%d %d ", last.X, last.Y)
		}
		b.WriteString(operator + "\n")
	}
	return b.String() + "f\n"
}

func pdfStream(entries, content string) string {
	return fmt.Sprintf("<< %s/Length %d >>\nstream\n%s\nendstream", entries, len(content), content)
}

// pdfFile numbers objects from 1, and indexes them. The first must be the catalog.
func pdfFile(objects []string) string {
	var file, index strings.Builder
	file.WriteString("%PDF-1.4\n%\xe2\xe3\x00\xd3\n") // These bytes tell git, and others, not to change the ends of lines.
	for i, object := range objects {
		fmt.Fprintf(&index, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(&file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(&file, "xref\n0 %d\n0000000000 65535 f \n%strailer\n<< /Size %[1]d /Root 1 0 R >>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, index.String(), file.Len())
	return file.String()
}
