package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/internal/words"
)

// A claim is one of an analysis's headline figures: a group's mean or total, or the difference of two.
type claim struct {
	names []string // one, or the two of a difference
	tag   string
	split map[string]string

	n, scored, clusters     int
	value, se, pValue, rank eval.Figure
	interval                Interval
	better                  string
	rankingScore            eval.Figure // by which a leaderboard gave the rank
	weight                  float64     // of all the questions, if the value is a total
}

func (g *Group) claim(value, se eval.Figure, interval Interval) claim {
	return claim{names: []string{g.Forecaster}, tag: g.Tag, split: g.Split, n: g.N, scored: g.Scored, value: value, se: se, interval: interval}
}

func (c claim) isDifference() bool { return len(c.names) == 2 }

// name returns the name of the group that the claim is about, with its tag.
func (c claim) name() string { return Group{Forecaster: c.names[0], Tag: c.tag}.Name() }

// key tells a claim from the others of its analysis.
func (c claim) key() string { return strings.Join(c.names, "\x00") + "\x00" + c.tag }

func (c claim) verdict() string {
	verdict := cmp.Or(c.better, "neither") + " is better"
	if c.n == 0 {
		return verdict + " (there are no pairs)"
	}
	return fmt.Sprintf("%s (a difference of %s on %s, p = %.2g)", verdict, inSentence(c.value.Value), words.Plural(c.n, "pair"), c.pValue)
}

func isUnfit(err error) bool { return errors.As(err, new(table.Unfit)) }
