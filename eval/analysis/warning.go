package analysis

import "fmt"

// A Warning is something that a reader of a figure needs to know.
type Warning struct {
	Code    WarningCode `json:"code"`
	Message string      `json:"message"` // the wording may change between releases
}

// A WarningCode names a sort of [Warning].
type WarningCode string

// The sorts of warning.
const (
	NoRows        WarningCode = "no_rows"        // nothing is scored, picked or shared
	FewClusters   WarningCode = "few_clusters"   // the clusters are too few, or too unequal, for a figure
	OneClass      WarningCode = "one_class"      // every outcome is the same
	InfiniteLoss  WarningCode = "infinite_loss"  // a loss is infinite, or would be under the other answer
	NoBaseline    WarningCode = "no_baseline"    // skill has nothing to be measured against
	Unpicked      WarningCode = "unpicked"       // rows lack the times that the pick needs
	Leakage       WarningCode = "leakage"        // the score is implausibly good, and hindsight is not ruled out
	Sequence      WarningCode = "sequence"       // the anytime-valid interval's assumptions do not hold
	Unranked      WarningCode = "unranked"       // the rows are too few, or none is shared with the others
	PooledLabels  WarningCode = "pooled_labels"  // each label of a distribution counts as an event
	NoVariation   WarningCode = "no_variation"   // the differences do not vary, so there is no test
	RareSurprises WarningCode = "rare_surprises" // the figure hangs on outcomes that have seldom come
	NegativeLoss  WarningCode = "negative_loss"  // losses can be negative, so their ratios mean nothing
	TooManyGroups WarningCode = "too_many"       // a leaderboard has too many groups to resample
	TooManyPairs  WarningCode = "too_many_pairs" // a leaderboard has too many pairs for relative skill
	BeforeLook    WarningCode = "before_look"    // the plan's time to look has not come
	MixedLevels   WarningCode = "mixed_levels"   // the forecasts have different sets of levels
	ResolvedEarly WarningCode = "resolved_early" // the pick time-average rewards exaggeration on these questions
	Unweighted    WarningCode = "unweighted"     // a figure does not follow the report's weights
	HeavyTail     WarningCode = "heavy_tail"     // a few large losses decide a figure
	SiteDiffers   WarningCode = "site_differs"   // a tournament's scores differ from those in the site's export
)

type warnings []Warning

func (w *warnings) add(code WarningCode, format string, args ...any) {
	*w = append(*w, Warning{code, fmt.Sprintf(format, args...)})
}

// addAbout adds warnings that concern one side of a comparison.
func (w *warnings) addAbout(name string, own warnings) {
	for _, warning := range own {
		w.add(warning.Code, "%s: %s", name, warning.Message)
	}
}
