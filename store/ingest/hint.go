package ingest

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/formula"
)

// lookalikes holds headers that are often a column, but not surely enough to be read as it.
var lookalikes = map[string]field{
	"id": colQuestion, "ticker": colQuestion, "marketticker": colQuestion, "title": colText, "result": colOutcome,
	"timestamp": colIssued, "createdat": colIssued, "closetime": colDeadline, "resolutiondate": colKnownAt,
}

// noteUnused names the headers that nothing reads, and says how to read those that look useful.
func (t *table) noteUnused() {
	var names, hints []string
	for _, i := range t.unused() {
		header := t.grid.header[i]
		names = append(names, header)
		f, isColumn := Column(header).field()
		if !isColumn {
			f, isColumn = lookalikes[bare(header)]
		}
		switch tag, _ := Column(header).tag(); {
		case tag != "":
			hints = append(hints, "--column "+shellWord(header+"="+header))
		case isColumn && !t.layout.gives(f):
			hints = append(hints, "--column "+shellWord(f.String()+"="+header))
		case bare(header) == "side" || bare(header) == "direction":
			t.warnOfSide(i)
		}
	}
	if names != nil {
		t.im.notef(t.file, "columns not used: %.500s", strings.Join(names, ", "))
	}
	if hints != nil {
		t.im.notef(t.file, "these may be of use, in a new store or with --correct: %.500s", strings.Join(hints, " "))
	}
}

// warnOfSide warns of an unused column that says some rows' probabilities are of no.
func (t *table) warnOfSide(side int) {
	probability, isHeader := t.layout.soleHeader(colProbability)
	if !isHeader || t.layout.gives(colLabel) {
		return
	}
	t.survey(func(p *parser) bool {
		yes, isTruth := cell.Truth(cellAt(p.cells, side))
		if isTruth && !yes {
			header := t.grid.header[side]
			expression := fmt.Sprintf("probability=%s ? %[2]s : 1-%[2]s", formula.Name(header), formula.Name(probability))
			t.im.warnf(t.file, "every probability is read as that of yes, though the column %q says no at %s: "+
				"if each is that of its side, give --derive %s%s", header, p.at.within(), shellWord(expression), t.layout.replacing(colProbability))
		}
		return yes || !isTruth
	})
}

var soundsLikeProbability = regexp.MustCompile(`prob|score|confidence|risk|chance|likelihood`)

// checkHardLabels refuses a classifier's table whose probability column, by its
// name, holds only the classes 0 and 1, while another holds the probabilities.
func (t *table) checkHardLabels() error {
	chosen, isHeader := t.layout.soleHeader(colProbability)
	if !isHeader || t.layout.explicit[colProbability] || strings.Contains(bare(chosen), "prob") {
		return nil
	}
	for _, i := range t.unused() {
		other := t.grid.header[i]
		if soundsLikeProbability.MatchString(bare(other)) && t.hasProbabilitiesOnlyIn(i) {
			return t.headerLine().fault("%q holds only 0 and 1, and %q holds numbers between them, so which is the probability is ambiguous: "+
				"choose with --column %s or --column %s", chosen, other, shellWord("probability="+other), shellWord("probability="+chosen))
		}
	}
	return nil
}

func (t *table) hasProbabilitiesOnlyIn(other int) bool {
	fits, between := true, false
	t.survey(func(p *parser) bool {
		if class, err := cell.Fraction(p.values[colProbability], false); err == nil && class != 0 && class != 1 {
			fits = false
		}
		if x, err := cell.Fraction(cellAt(p.cells, other), false); err == nil {
			fits = fits && 0 <= x && x <= 1
			between = between || (0 < x && x < 1)
		}
		return fits
	})
	return fits && between
}
