package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval/internal/table"
)

// A Pick says what to do when a forecaster forecasts a question many times.
// The choice can change the winner. Except under [All], it is made for each
// sample, and the samples' losses are averaged.
type Pick string

// The picks, besides [Lead]. Latest is the zero value.
const (
	Latest      Pick = ""
	First       Pick = "first"
	All         Pick = "all"          // each row counts once
	TimeAverage Pick = "time-average" // each is weighted by how long it stood before the deadline
	// Window averages over a question's whole window, with the uniform loss
	// wherever nothing stands. Unlike TimeAverage, it does not reward exaggeration.
	Window Pick = "window"

	leadPrefix = table.LeadPrefix
)

// Lead picks the last forecast issued at least that long before the deadline.
func Lead(before time.Duration) Pick { return Pick(leadPrefix + before.String()) }

// String returns the pick as [Pick.UnmarshalText] reads it.
func (p Pick) String() string { return cmp.Or(string(p), "latest") }

// MarshalText returns the pick's name.
func (p Pick) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads latest, first, all, time-average, window, or a lead time such as
// lead=7d or lead=36h.
func (p *Pick) UnmarshalText(text []byte) error {
	pick := Pick(text)
	if pick == "latest" {
		pick = Latest
	}
	if _, err := pick.parse(); err != nil {
		return err
	}
	*p = pick
	return nil
}

func (p Pick) parse() (table.Pick, error) { return table.ParsePick(string(p)) }

// pickWarnings says what a pick had to leave out, and where it misleads.
func pickWarnings(t *table.Table, g *table.Group, pick Pick) warnings {
	w := leftOutWarnings(t, g, pick)
	resolvedEarly := func(p table.Point) bool {
		known := t.Ledger.KnownAt(p.Question)
		return !known.IsZero() && known.Latest().Before(t.Ledger.Deadline(p.Question).Earliest())
	}
	if pick == TimeAverage && slices.ContainsFunc(g.Points, resolvedEarly) {
		w.add(ResolvedEarly, "some questions resolved before their deadlines, where time-average rewards exaggeration: the pick window does not")
	}
	return w
}

func leftOutWarnings(t *table.Table, g *table.Group, pick Pick) (w warnings) {
	const need = "the pick %v needs a deadline, and an issue time far enough before it"
	switch {
	case g.Lost > 0:
		w.add(Unpicked, "%d of %d questions are lost: "+need, g.Lost, g.Lost+len(g.Points), pick)
	case t.Spec.Pick.Kind == table.TimeAverage && g.NotPicked > 0:
		w.add(Unpicked, "%d rows are left out: "+need, g.NotPicked, pick)
	}
	return w
}
