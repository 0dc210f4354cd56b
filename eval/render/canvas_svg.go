//go:build !js

package render

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
)

const svgPrologue = "<?xml version=\"1.0\"?>\n<!-- Drawn by Scorebook -->\n"

// svg returns the plot as an element that can stand in a page. It is brief, since a page may hold hundreds.
func (p Plot) svg() string {
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%vpt" height="%vpt" viewBox="0 0 %[1]v %[2]v" role="img" aria-label="%s" `+
		`font-family="Liberation Sans,Arial,sans-serif" font-size="%v" stroke-linejoin="round">`, p.width, p.height, html.EscapeString(shorten(p.Title, 160)), plotFont.Size)
	for _, m := range joined(p.marks()) {
		colour := fmt.Sprintf("#%02x%02x%02x", m.colour.R, m.colour.G, m.colour.B)
		switch {
		case m.text != "":
			p.svgText(&b, m)
		case m.radius > 0:
			fmt.Fprintf(&b, `<circle cx="%s" cy="%s" r="%v" fill="%s"/>`, coordinates(1, m.at.X), coordinates(1, p.height-m.at.Y), m.radius, colour)
		case m.width == 0:
			fmt.Fprintf(&b, `<path d="%s" fill="%s"/>`, p.svgPath(m.path), colour)
		default:
			fmt.Fprintf(&b, `<path d="%s" fill="none" stroke="%s" stroke-width="%s"`, p.svgPath(m.path), colour, coordinates(1, m.width))
			if len(m.dashes) > 0 {
				fmt.Fprintf(&b, ` stroke-dasharray="%s"`, coordinates(1, m.dashes...))
			}
			b.WriteString("/>")
		}
	}
	return b.String() + "</svg>"
}

func (p Plot) svgText(b *strings.Builder, m mark) {
	fmt.Fprintf(b, `<text x="%s" y="%s"`, coordinates(1, m.at.X), coordinates(1, p.height-m.at.Y))
	if m.angle != 0 {
		fmt.Fprintf(b, ` transform="rotate(%.0f 0 %v)"`, -m.angle*180/math.Pi, p.height)
	}
	if m.size != plotFont.Size {
		fmt.Fprintf(b, ` font-size="%v"`, m.size)
	}
	fmt.Fprintf(b, ">%s</text>", html.EscapeString(m.text))
}

// joined makes one path of each run of paths that look alike.
func joined(marks []mark) (runs []mark) {
	for _, m := range marks {
		if n := len(runs); n > 0 && m.path != nil && runs[n-1].path != nil {
			if last := &runs[n-1]; last.colour == m.colour && last.width == m.width && slices.Equal(last.dashes, m.dashes) {
				last.path = append(last.path, m.path...)
				continue
			}
		}
		runs = append(runs, m)
	}
	return runs
}

func (p Plot) svgPath(path vg.Path) string {
	var b strings.Builder
	var lastX, lastY string
	for _, step := range path {
		x, y := coordinates(1, step.Pos.X), coordinates(1, p.height-step.Pos.Y)
		switch {
		case step.Type == vg.CloseComp:
			b.WriteString("Z")
		case step.Type == vg.MoveComp:
			b.WriteString("M" + x + " " + y)
		case x == lastX:
			b.WriteString("V" + y)
		case y == lastY:
			b.WriteString("H" + x)
		default:
			b.WriteString("L" + x + " " + y)
		}
		lastX, lastY = x, y
	}
	return b.String()
}
