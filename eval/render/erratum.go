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
	"github.com/scorebook/scorebook/eval/internal/table"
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
	// corrections holds those that bear on a result, by their lines.
	corrections map[string]toldCorrection
}

type toldCorrection struct {
	position int64
	moved    float64 // how far it moved a result's losses
}

// An erratumEntry is what has changed in one result.
type erratumEntry struct {
	name, opening string
	listAll       string              // the command that lists every change
	changes       analysis.Difference // without its rows and its corrections
	tally         string              // of the scores that moved, including those that changes leaves out
	leaders       []string            // a sentence for each first place that changed hands
}

// AddReplaced adds a name that led to another result when it was last published. Before is that
// result, or nil if it cannot be computed again. New rows alone are no erratum, unless they change a verdict.
func (e *Erratum) AddReplaced(ctx context.Context, name string, published record.ID, before, after *analysis.Result) {
	ids := published.Short() + " " + after.Saved.ID().Short()
	entry := erratumEntry{name: name, listAll: "scorebook diff " + ids + " --store log.cbor.gz"}
	entry.opening = fmt.Sprintf("The last publication had the result %s under this name, and this one has %s.", published.Short(), after.Saved.ID().Short())
	if before == nil {
		entry.opening += " The earlier one cannot be computed again, so the two cannot be compared."
		e.entries = append(e.entries, entry)
		return
	}
	d, err := analysis.Amendments(ctx, before, after)
	isCorrected := (err != nil || slices.ContainsFunc(d.Moves, mayBeCorrected)) && e.addCorrections(d)
	if err != nil {
		entry.opening += fmt.Sprintf(" They cannot be compared: %v.", err)
	} else if !isCorrected && len(d.Spec) == 0 && !slices.ContainsFunc(d.Verdicts, isReversed) {
		return
	}
	entry.keep(d, mayBeCorrected)
	e.entries = append(e.entries, entry)
}

// AddStale adds a stale result, with what its request gives on the whole log, or the error with which it is refused there.
func (e *Erratum) AddStale(ctx context.Context, name string, published, today *analysis.Result, err error) {
	entry := erratumEntry{name: name + " (stale)", listAll: "scorebook restore log.cbor.gz && scorebook refresh " + name}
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

func isMovedByCorrections(m analysis.Move) bool {
	return m.ByCorrections.Defined && settled(m.From.Value+m.ByCorrections.Value) != settled(m.From.Value)
}

// mayBeCorrected is true too of a published score whose move cannot be divided between corrections and new rows.
func mayBeCorrected(m analysis.Move) bool {
	return isMovedByCorrections(m) || (m.From.Defined && !m.ByCorrections.Defined)
}

func hasMoved(m analysis.Move) bool { return settled(m.From.Value) != settled(m.To.Value) }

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
	byLine := map[string]toldCorrection{}
	for _, c := range d.Corrections {
		if distance, bears := moved[c.ID]; bears {
			line := correctionText(c)
			byLine[line] = toldCorrection{c.Position, byLine[line].moved + distance}
		}
	}
	if e.corrections == nil {
		e.corrections = map[string]toldCorrection{}
	}
	for line, told := range byLine {
		if told.moved >= e.corrections[line].moved {
			e.corrections[line] = told
		}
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
	entry.tally, entry.leaders = tallyOfMoves(d.Moves), newLeaders(d.Moves)
	moves := slices.DeleteFunc(d.Moves, func(m analysis.Move) bool {
		isOfInterest := (hasMoved(m) && isWanted(m)) || m.RankBefore != m.RankAfter
		return !isOfInterest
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

// Markdown returns the erratum. Results with a changed verdict come first, and then those with a new leader.
func (e *Erratum) Markdown() string {
	p := prose{format: MarkdownTable}
	p.WriteString("# Erratum\n")
	p.paragraph("This page says which published figures have changed, and why. Run its commands in this folder.")
	entries := slices.Clone(e.entries)
	slices.SortStableFunc(entries, func(a, b erratumEntry) int {
		return cmp.Or(trueFirst(a.reversals() != nil, b.reversals() != nil), trueFirst(a.leaders != nil, b.leaders != nil))
	})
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
		fmt.Fprintf(&p.Builder, "\n`%s` gives the figures of the first.\n", entries[inFull].listAll)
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
	sentences = append(sentences, entry.leaders[:min(len(entry.leaders), errataInFull)]...)
	p.paragraph(strings.TrimSpace(strings.Join(append(sentences, entry.tally), " ")))
	verdicts, moves := len(d.Verdicts), len(d.Moves)
	d.Verdicts = d.Verdicts[:min(verdicts, room/3)] // Each takes two rows.
	d.Moves = d.Moves[:min(moves, room-2*len(d.Verdicts))]
	d.Moves = slices.SortedStableFunc(slices.Values(d.Moves), func(a, b analysis.Move) int { return cmp.Compare(a.Tag, b.Tag) })
	p.table(verdictsTable(d))
	p.table(movesTable(d, d.Moves))
	if len(d.Verdicts) < verdicts || len(d.Moves) < moves {
		fmt.Fprintf(&p.Builder, "\nThere is room for only some of the changes. Changes of verdict and of the top ranks are shown first. `%s` lists them all.\n", entry.listAll)
	}
}

// tallyOfMoves counts the published scores apart from the new ones.
func tallyOfMoves(moves []analysis.Move) string {
	published := slices.DeleteFunc(slices.Clone(moves), func(m analysis.Move) bool { return !m.From.Defined })
	if len(published) == 0 {
		return ""
	}
	moved, corrected, reranked := 0, 0, 0
	for _, m := range published {
		table.Count(&moved, hasMoved(m))
		table.Count(&corrected, isMovedByCorrections(m))
		table.Count(&reranked, m.RankBefore != m.RankAfter)
	}
	text := fmt.Sprintf("Of %s, %d moved", words.Plural(len(published), "score"), moved)
	if slices.ContainsFunc(moves, func(m analysis.Move) bool { return m.RankAfter.Defined }) {
		text += fmt.Sprintf(", and %d changed rank", reranked)
	}
	if slices.ContainsFunc(moves, func(m analysis.Move) bool { return m.ByCorrections.Defined }) {
		text += fmt.Sprintf(". Corrections moved %d of the scores", corrected)
	}
	if added := len(moves) - len(published); added > 0 {
		text += ". The table has gained " + words.Plural(added, "score")
	}
	if reranked > 0 && slices.ContainsFunc(moves, func(m analysis.Move) bool { return m.NewlyScored > 0 }) {
		text += ". The new ranks include newly scored forecasts, so a change of rank need not come from a correction"
	}
	return text + "."
}

// newLeaders has a sentence for each split whose first place has changed hands. The moves are in order of their splits.
func newLeaders(moves []analysis.Move) (sentences []string) {
	for split := range table.Runs(moves, func(a, b analysis.Move) bool { return a.Tag == b.Tag }) {
		var before, after []string
		for _, m := range split {
			if m.RankBefore.Value == 1 {
				before = append(before, shorten(m.Forecaster, 80))
			}
			if m.RankAfter.Value == 1 {
				after = append(after, shorten(m.Forecaster, 80))
			}
		}
		// A tie, or a first place in each of several leagues, is left to the table.
		if len(before) == 1 && len(after) == 1 && before[0] != after[0] {
			on := strings.TrimSuffix(" on "+shorten(split[0].Tag, 80), " on ")
			sentences = append(sentences, fmt.Sprintf("First place%s has passed from %s to %s.", on, before[0], after[0]))
		}
	}
	return sentences
}

func (e *Erratum) writeCorrections(p *prose) {
	if len(e.corrections) == 0 {
		p.paragraph("No correction bears on these results.")
		return
	}
	lines := slices.SortedFunc(maps.Keys(e.corrections), func(a, b string) int {
		return cmp.Or(cmp.Compare(settled(e.corrections[b].moved), settled(e.corrections[a].moved)), cmp.Compare(a, b))
	})
	p.WriteString("\n## Corrections\n\n")
	if len(lines) > erratumCorrection {
		fmt.Fprintf(&p.Builder, "These moved the scores most, of the %d changes that bear on the published figures. "+
			"A revised observation is one change, although the log has a correction for each question that it resolves. ", len(lines))
		lines = lines[:erratumCorrection]
	} else {
		p.WriteString("These are the changes that bear on the published figures. ")
	}
	p.WriteString("`scorebook log --kind correction --store log.cbor.gz` lists every correction.\n")
	slices.SortFunc(lines, func(a, b string) int { return cmp.Compare(e.corrections[a].position, e.corrections[b].position) })
	p.paragraph(lines...)
}

func namesInSentence(names []string) string {
	if len(names) > erratumNames {
		names = append(names[:erratumNames:erratumNames], fmt.Sprintf("and %d more", len(names)-erratumNames))
	}
	return strings.Join(names, "; ")
}
