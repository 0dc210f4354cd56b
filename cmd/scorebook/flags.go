package main

import (
	"encoding"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/scorebook/scorebook/eval/analysis"
)

func textFlag(flags *pflag.FlagSet, into encoding.TextUnmarshaler, name, usage string) {
	flags.Func(name, usage, func(value string) error { return into.UnmarshalText([]byte(value)) })
}

func stringFlag[S ~string](flags *pflag.FlagSet, into *S, name, usage string) {
	flags.Func(name, usage, func(value string) error { *into = S(value); return nil })
}

// pairsFlag is a flag that may be repeated, each time with NAME=VALUE.
func pairsFlag[M ~map[K]string, K ~string](flags *pflag.FlagSet, into *M, name, usage string) {
	flags.Func(name, usage, func(pair string) error {
		if _, value, _ := strings.Cut(pair, "="); value == "" {
			return errPair
		}
		return addPair(into, pair)
	})
}

var errPair = errors.New("want NAME=VALUE, once for each name")

// addPair takes NAME=VALUE, whose value may be empty.
func addPair[M ~map[K]string, K ~string](into *M, pair string) error {
	key, value, isPair := strings.Cut(pair, "=")
	if _, isRepeated := (*into)[K(key)]; key == "" || !isPair || isRepeated {
		return errPair
	}
	if *into == nil {
		*into = M{}
	}
	(*into)[K(key)] = value
	return nil
}

func pickFlag(flags *pflag.FlagSet, into *analysis.Pick) {
	textFlag(flags, into, "pick", "which to `PICK` of a forecaster's several forecasts on one question: latest (the default), first, all, time-average, window, or a lead time like lead=7d")
}

func groupingFlags(flags *pflag.FlagSet, g *analysis.Grouping) {
	pickFlag(flags, &g.Pick)
	flags.Func("by", "group by forecaster (the default), family or pooled, and split by each `TAG`, as in --by family,category,region; lead splits a summary by lead time", func(list string) error {
		for name := range strings.SplitSeq(list, ",") {
			switch unit := analysis.Unit(name); {
			case name == "forecaster":
				g.Unit = analysis.Forecaster
			case unit == analysis.Family || unit == analysis.Pooled:
				g.Unit = unit
			case name == "" || slices.Contains(g.Tags, name):
				return errors.New("want names separated by commas, each once")
			default:
				g.Tags = append(g.Tags, name)
			}
		}
		return nil
	})
}

// warnOfUnused warns of each of the named flags that was given, so that none is
// ignored in silence. The circumstance ends the sentence "--flag has no effect".
func (a *app) warnOfUnused(circumstance string, names ...string) {
	for _, name := range names {
		if a.flags.Changed(name) {
			a.warn("warning: --%s has no effect %s", name, circumstance)
		}
	}
}

// warnOfStoreFlags is for a command that opens no store.
func (a *app) warnOfStoreFlags() {
	a.warnOfUnused("on a command that opens no store", "store", "wait")
}

// takeStoreFrom makes a file that is given as an argument the store, if there is one.
func (a *app) takeStoreFrom(files []string) {
	if len(files) == 0 || files[0] == "" {
		return
	}
	a.warnOfUnused("beside a file that is named", "store")
	a.storeFlag = files[0]
}

func seedFlag(flags *pflag.FlagSet, into *uint32) {
	flags.Uint32Var(into, "seed", 0, "the `SEED` of the random numbers")
}

func baselineFlag(flags *pflag.FlagSet, into *analysis.Baseline) {
	flags.Func("baseline", "measure skill against this `BASELINE`: uniform (the default), base-rate, or a forecaster, whom no filter then leaves out; a hub's default is the model with baseline in its name", func(name string) error {
		*into = analysis.Baseline(name)
		if name == "uniform" {
			*into = analysis.Uniform
		}
		return nil
	})
}

func binsFlag(flags *pflag.FlagSet, into *analysis.Bins) {
	flags.Func("bins", "divide probabilities into `N` bins of equal width (default 10), or with equal:N of equal count", func(text string) (err error) {
		*into, err = analysis.ParseBins(text)
		return err
	})
}

func minShareFlag(to *pflag.FlagSet, into *float64) {
	flags := newFlagSet()
	flags.Float64Var(into, "min-share", 0, "rank only those that answered at least this `SHARE` of the questions, from 0 to 1")
	addGroup(to, rankingGroup, flags)
}

func minNFlag(to *pflag.FlagSet, into *int) {
	flags := newFlagSet()
	flags.IntVar(into, "min-n", 0, "rank only those with at least `N` scored forecasts")
	addGroup(to, rankingGroup, flags)
}
