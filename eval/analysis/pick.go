package analysis

import (
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval/internal/table"
)

// A Pick says what to do when a forecaster forecasts a question many times.
// The choice can change the winner. Except under [All], it is made for each
// sample, and the samples' losses are averaged.
// As text it is latest, first, all, time-average, window, or a lead time such as lead=7d.
type Pick = table.Pick

// The picks, besides [Lead]. Latest is the zero value.
const (
	Latest      = table.Latest
	First       = table.First
	All         = table.All         // each row counts once
	TimeAverage = table.TimeAverage // each is weighted by how long it stood before the deadline
	// Window averages over a question's whole window, with the uniform loss
	// wherever nothing stands. Unlike TimeAverage, it does not reward exaggeration.
	Window = table.Window
)

// Lead picks the last forecast issued at least that long before the deadline.
func Lead(before time.Duration) Pick { return Pick(table.LeadPrefix + before.String()) }

// pickWarnings says what a pick had to leave out, and where it misleads.
func pickWarnings(t *table.Table, g *table.Group) warnings {
	w := leftOutWarnings(t, g)
	resolvedEarly := func(p table.Point) bool {
		known := t.Ledger.KnownAt(p.Question)
		return !known.IsZero() && known.Latest().Before(t.Ledger.Deadline(p.Question).Earliest())
	}
	if t.Spec.Pick == TimeAverage && slices.ContainsFunc(g.Points, resolvedEarly) {
		w.add(ResolvedEarly, "some questions resolved before their deadlines, where time-average rewards exaggeration: the pick window does not")
	}
	return w
}

func leftOutWarnings(t *table.Table, g *table.Group) (w warnings) {
	pick := t.Spec.Pick
	const need = "the pick %v needs a deadline, and an issue time far enough before it"
	switch {
	case g.Lost > 0:
		w.add(Unpicked, "%d of %d questions are left out: "+need, g.Lost, g.Lost+len(g.Points), pick)
	case pick == TimeAverage && g.NotPicked > 0:
		w.add(Unpicked, "%d forecasts are left out: "+need, g.NotPicked, pick)
	}
	return w
}
