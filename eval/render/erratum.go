package render

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store/record"
)

// How much an erratum shows, so that it fits on two pages however much has changed.
const (
	errataInFull      = 3  // results
	erratumRows       = 18 // of tables, shared among those
	erratumCorrection = 10 // lines
	erratumNames      = 30 // in one sentence
)

// An Erratum tells the readers of a publication what has changed since. The zero value is empty.
type Erratum struct {
	entries []erratumEntry
	// moved says how far each correction that bears on a result moved its losses, by the correction's line.
	moved map[string]float64
}

// An erratumEntry is what has changed in one result.
type erratumEntry struct {
	name, opening string
	listAll       string              // the command that does
	changes       analysis.Difference // without its rows and its corrections
	scores        int                 // moved or not
}

// AddReplaced adds a name that led to another result when it was last published. Before is that
// result, or nil if it cannot be computed again. New rows alone are no erratum, unless they change a verdict.
func (e *Erratum) AddReplaced(ctx context.Context, name string, published record.ID, before, after *analysis.Result) {
	ids := published.Short() + " " + after.Saved.ID().Short()
	entry := erratumEntry{name: name, listAll: "scorebook diff " + ids}
	entry.opening = fmt.Sprintf("The last publication had the result %s under this name, and this one has %s.", published.Short(), after.Saved.ID().Short())
	if before == nil {
		entry.opening += " The earlier one cannot be computed again, so the two cannot be compared."
		e.entries = append(e.entries, entry)
		return
	}
	d, err := analysis.Amendments(ctx, before, after)
	isCorrected := e.addCorrections(d)
	if err != nil {
		entry.opening += fmt.Sprintf(" They cannot be compared: %v.", err)
	} else if !isCorrected && len(d.Spec) == 0 && !slices.ContainsFunc(d.Verdicts, isReversed) {
		return
	}
	entry.keep(d, func(m analysis.Move) bool {
		return !m.ByCorrections.Defined || settled(m.From.Value) != settled(m.After.Value)
	})
	e.entries = append(e.entries, entry)
}

// AddStale adds a stale result, with what its request gives on the whole log, or the error with which it is refused there.
func (e *Erratum) AddStale(ctx context.Context, name string, published, today *analysis.Result, err error) {
	entry := erratumEntry{name: name + " (stale)", listAll: "scorebook refresh " + name}
	entry.opening = fmt.Sprintf("This folder still has the result %s, but its request gives other figures on the whole log.", published.Saved.ID().Short())
	var d analysis.Difference
	if err == nil {
		d, err = analysis.Amendments(ctx, published, today)
	}
	if err != nil {
		entry.opening += fmt.Sprintf(" They cannot be computed: %v.", err)
	}
	e.addCorrections(d)
	entry.keep(d, func(analysis.Move) bool { return true })
	e.entries = append(e.entries, entry)
}

func isReversed(v analysis.VerdictMove) bool { return v.After.ChangesVerdict }

// settled drops the last digits of a number, which may differ between processors and must not decide an order.
func settled(x float64) float32 { return float32(x) }

// addCorrections keeps those that changed a row of the earlier result, and reports whether there are any.
func (e *Erratum) addCorrections(d analysis.Difference) bool {
	moved := map[record.ID]float64{}
	for _, changes := range [][]eval.Change{d.Corrected, d.NoLongerScored, d.NewlyScored} {
		for _, row := range changes {
			for _, id := range row.Corrections {
				moved[id] += lossMoved(row)
			}
		}
	}
	byLine := map[string]float64{}
	for _, c := range d.Corrections {
		if distance, bears := moved[c.ID]; bears {
			byLine[correctionText(c)] += distance
		}
	}
	if e.moved == nil {
		e.moved = map[string]float64{}
	}
	for line, distance := range byLine {
		e.moved[line] = max(e.moved[line], distance)
	}
	return len(byLine) > 0
}

func lossMoved(row eval.Change) float64 {
	if row.Before.Loss.Value == row.After.Loss.Value { // Both may be infinite.
		return 0
	}
	return math.Abs(row.After.Loss.Value - row.Before.Loss.Value)
}

// correctionText is the same for all the corrections that one revised observation made.
func correctionText(c eval.Correction) string {
	what := strings.TrimSuffix(fmt.Sprintf("The %v of %s by %s", c.Kind, shorten(c.Question, 80), shorten(c.Forecaster, 40)), " by ")
	if c.Observation != "" {
		what = "The observation of " + shorten(c.Observation, 120)
	}
	return fmt.Sprintf("%s: %s on %s, because %q", what, shorten(c.Change, 80), dateOfCorrection(c.SourceDate, c.Recorded), shorten(c.Reason, 120))
}

// keep takes the verdicts and the wanted scores that moved, in the order of their interest to a reader.
func (entry *erratumEntry) keep(d analysis.Difference, isWanted func(analysis.Move) bool) {
	entry.scores = len(d.Moves)
	moves := slices.DeleteFunc(d.Moves, func(m analysis.Move) bool {
		isSame := settled(m.From.Value) == settled(m.To.Value) || !isWanted(m)
		return isSame && m.RankBefore == m.RankAfter
	})
	slices.SortStableFunc(moves, func(a, b analysis.Move) int {
		return cmp.Or(
			trueFirst(a.RankBefore != a.RankAfter, b.RankBefore != b.RankAfter),
			cmp.Compare(bestRank(a), bestRank(b)),
			cmp.Compare(settled(math.Abs(b.To.Value-b.From.Value)), settled(math.Abs(a.To.Value-a.From.Value))))
	})
	slices.SortStableFunc(d.Verdicts, func(a, b analysis.VerdictMove) int { return trueFirst(isReversed(a), isReversed(b)) })
	entry.changes = analysis.Difference{Score: d.Score, RankedBy: d.RankedBy, HasWindow: d.HasWindow, Splits: d.Splits, Moves: moves, Verdicts: d.Verdicts}
	entry.changes.Spec = d.Spec
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func bestRank(m analysis.Move) float64 {
	return min(cmp.Or(m.RankBefore.Value, math.Inf(1)), cmp.Or(m.RankAfter.Value, math.Inf(1)))
}

// reversals names each comparison whose verdict changed.
func (entry *erratumEntry) reversals() (names []string) {
	for _, v := range entry.changes.Verdicts {
		if isReversed(v) {
			names = append(names, shorten(analysis.Group{Forecaster: pairOf(v.Names...), Tag: v.Tag}.Name(), 80))
		}
	}
	return names
}

// IsEmpty reports whether there is nothing to tell.
func (e *Erratum) IsEmpty() bool { return len(e.entries) == 0 }

// Markdown returns the erratum. Results with a changed verdict come first.
func (e *Erratum) Markdown() string {
	p := prose{format: MarkdownTable}
	p.WriteString("# Erratum\n")
	entries := slices.Clone(e.entries)
	slices.SortStableFunc(entries, func(a, b erratumEntry) int { return trueFirst(a.reversals() != nil, b.reversals() != nil) })
	inFull := min(len(entries), errataInFull)
	for _, entry := range entries[:inFull] {
		entry.write(&p, erratumRows/inFull)
	}
	var others []string
	for _, entry := range entries[inFull:] {
		if reversals := entry.reversals(); reversals != nil {
			entry.name += ", with " + words.Plural(len(reversals), "changed verdict")
		}
		others = append(others, entry.name)
	}
	if others != nil {
		p.WriteString("\n## Other results\n")
		p.paragraph("These have changed too: " + namesInSentence(others) + ".")
	}
	e.writeCorrections(&p)
	return p.String()
}

func (entry *erratumEntry) write(p *prose, room int) {
	d := entry.changes
	fmt.Fprintf(&p.Builder, "\n## %s\n", words.Markdown(entry.name))
	sentences := []string{entry.opening}
	if len(d.Spec) > 0 {
		sentences = append(sentences, "The requests differ: "+shorten(strings.Join(d.Spec, "; "), 400)+".")
	}
	if reversals := entry.reversals(); reversals != nil {
		sentences = append(sentences, "The verdict has changed for "+namesInSentence(reversals)+".")
	}
	if entry.scores > 0 {
		sentences = append(sentences, tallyOfMoves(d.Moves, entry.scores))
	}
	p.paragraph(strings.Join(sentences, " "))
	verdicts, moves := len(d.Verdicts), len(d.Moves)
	d.Verdicts = d.Verdicts[:min(verdicts, room/3)] // Each takes two rows.
	d.Moves = d.Moves[:min(moves, room-2*len(d.Verdicts))]
	d.Moves = slices.SortedStableFunc(slices.Values(d.Moves), func(a, b analysis.Move) int { return cmp.Compare(a.Tag, b.Tag) })
	p.table(verdictsTable(d))
	p.table(movesTable(d, d.Moves))
	if len(d.Verdicts) < verdicts || len(d.Moves) < moves {
		fmt.Fprintf(&p.Builder, "\nThese are the first few. On a store restored from this folder's log, `%s` lists them all.\n", entry.listAll)
	}
}

func tallyOfMoves(moves []analysis.Move, scores int) string {
	ranks, areRanked := 0, false
	for _, m := range moves {
		areRanked = areRanked || m.RankAfter.Defined
		if m.RankBefore != m.RankAfter {
			ranks++
		}
	}
	text := fmt.Sprintf("Of %s, %d moved", words.Plural(scores, "score"), len(moves))
	if areRanked {
		return text + fmt.Sprintf(", and %d changed rank. Both corrections and new forecasts can change a rank.", ranks)
	}
	return text + "."
}

func (e *Erratum) writeCorrections(p *prose) {
	if len(e.moved) == 0 {
		p.paragraph("No correction bears on these results.")
		return
	}
	lines := slices.SortedFunc(maps.Keys(e.moved), func(a, b string) int {
		return cmp.Or(cmp.Compare(settled(e.moved[b]), settled(e.moved[a])), cmp.Compare(a, b))
	})
	p.WriteString("\n## Corrections\n")
	if len(lines) > erratumCorrection {
		fmt.Fprintf(&p.Builder, "\nThese moved the scores most, of the %d changes that bear on the results. "+
			"A revised observation is one change, although the log has a correction for each question that it resolves. "+
			"`scorebook log --kind correction --store log.cbor.gz` lists every correction.\n", len(lines))
		lines = lines[:erratumCorrection]
	}
	p.paragraph(lines...)
}

func namesInSentence(names []string) string {
	if len(names) > erratumNames {
		names = append(names[:erratumNames:erratumNames], fmt.Sprintf("and %d more", len(names)-erratumNames))
	}
	return strings.Join(names, "; ")
}
