package analysis

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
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

	leadPrefix = "lead="
)

// Lead picks the last forecast issued at least that long before the deadline.
func Lead(before time.Duration) Pick { return Pick(leadPrefix + before.String()) }

// String returns the pick as [Pick.UnmarshalText] reads it.
func (p Pick) String() string { return cmp.Or(string(p), "latest") }

// MarshalText returns the pick's name.
func (p Pick) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads latest, first, all, time-average, or a lead time such as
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

func (p Pick) parse() (table.Pick, error) {
	switch p {
	case Latest, "latest":
		return table.Pick{Kind: table.Latest}, nil
	case First:
		return table.Pick{Kind: table.First}, nil
	case All:
		return table.Pick{Kind: table.All}, nil
	case TimeAverage:
		return table.Pick{Kind: table.TimeAverage}, nil
	}
	text, isLead := strings.CutPrefix(string(p), leadPrefix)
	lead, err := parseLead(text)
	if !isLead || err != nil || lead < 0 {
		return table.Pick{}, fmt.Errorf("%q is not latest, first, all, time-average or a lead time like lead=7d", string(p))
	}
	return table.Pick{Kind: table.Lead, Lead: lead}, nil
}

func parseLead(text string) (time.Duration, error) {
	digits, inDays := strings.CutSuffix(text, "d")
	if !inDays {
		return time.ParseDuration(text)
	}
	days, err := strconv.ParseUint(digits, 10, 16)
	return time.Duration(days) * 24 * time.Hour, err
}

// pickWarnings says what a pick that needs times had to leave out.
func pickWarnings(t *table.Table, g *table.Group, pick Pick) (w warnings) {
	const need = "the pick %v needs a deadline, and an issue time far enough before it"
	switch {
	case g.Lost > 0:
		w.add(Unpicked, "%d of %d questions are lost: "+need, g.Lost, g.Lost+len(g.Points), pick)
	case t.Spec.Pick.Kind == table.TimeAverage && g.NotPicked > 0:
		w.add(Unpicked, "%d rows are left out: "+need, g.NotPicked, pick)
	}
	return w
}
