package analysis

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/rules"
)

// tolerance allows for distribution functions, which differ between processors.
const tolerance = 1e-9

// A method is one version of an analysis.
type method struct {
	rules.Descriptor
	blank   Spec // with no parameters set
	release superseded.Release
}

// widest is how each of today's methods takes its intervals.
const widest = "the widest of cluster jackknife with Hall's skew, second groupings and cosines over periods"

// newest is the one list of today's methods. Package superseded lists the earlier ones. A formula is part of the digest that a result pins.
var newest = []method{
	newMethod(SummarySpec{}, "summary-v3", "mean loss; "+widest+"; skill = 1 - mean / baseline"),
	newMethod(CalibrationSpec{}, "calibration-v3", "bins, Wilson intervals on effective clusters or "+widest+", ECE and its floor by question; Murphy; CORP; AUC"),
	newMethod(ComparisonSpec{}, "comparison-v3", "paired loss(A) - loss(B) on like forecasts; "+widest+" and the floor; expanded bootstrap; Choe-Ramdas by cluster; Holm"),
	newMethod(LeaderboardSpec{}, "leaderboard-v3", "by target: least squares loss_ij = a_i + b_j; geometric mean of pairwise ratios; linearised, "+widest),
	newMethod(AuditSpec{}, "audit-v2", "the audited analysis under each alternative"),
	newMethod(TournamentSpec{}, "tournament-v2", "weighted totals of time-averaged or spot log scores, against uniform or peers; "+widest),
	newMethod(TuningSpec{}, "tuning-v2", "shrink by base + slope * distance; grid search; ten folds of clusters; "+widest),
}

func newMethod(blank Spec, name, formula string) method {
	return method{Descriptor: rules.Descriptor{Name: name, Formula: formula, Tolerance: tolerance}, blank: blank}
}

// kindOf returns a method's name without its version.
func kindOf(name string) string {
	kind, _, _ := strings.Cut(name, "-v")
	return kind
}

// methodNamed returns today's method of a name, or a superseded one.
func methodNamed(name string) (method, bool) {
	for _, m := range newest {
		if kindOf(m.Name) != kindOf(name) {
			continue
		}
		for _, old := range superseded.Methods {
			if old.Name == name {
				m.Name, m.Formula, m.release = old.Name, old.Formula, old.Release
			}
		}
		return m, m.Name == name
	}
	return method{}, false
}

// methodOf returns a spec's method of the given name, or its newest if that is empty.
func methodOf(spec Spec, name string) (method, error) {
	for _, m := range newest {
		if reflect.TypeOf(m.blank) != reflect.TypeOf(spec) {
			continue
		}
		if named, found := methodNamed(cmp.Or(name, m.Name)); found && kindOf(named.Name) == kindOf(m.Name) {
			return named, nil
		}
	}
	return method{}, fmt.Errorf("a %T has no method %q", spec, name)
}

// A Method is a version of the evaluation or of an analysis.
type Method struct {
	Name string
	// Tolerance is how far a figure may be from the saved one. An evaluation has its rule's instead.
	Tolerance float64
	// SupersededBy names the method that has taken this one's place, if any has, and Why says why.
	SupersededBy, Why string
}

// Methods returns every method that [RequestOf] knows.
func Methods() []Method {
	all := []Method{{Name: "evaluation-v2"}}
	for _, m := range newest {
		all = append(all, Method{Name: m.Name, Tolerance: m.Tolerance})
	}
	for _, old := range superseded.Methods {
		successor := all[slices.IndexFunc(all, func(m Method) bool { return kindOf(m.Name) == kindOf(old.Name) })]
		all = append(all, Method{old.Name, successor.Tolerance, successor.Name, old.Why})
	}
	return all
}
