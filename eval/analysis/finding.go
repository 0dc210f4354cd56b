package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/table"
)

// A Basis says what a conclusion rests on, besides its figures.
type Basis struct {
	// Filter says in words which forecasts the cohort holds.
	Filter string `json:"filter"`
	// Weighting says in words how means are weighted. It is empty if they are not.
	Weighting string    `json:"weighting,omitempty"`
	Findings  []Finding `json:"findings"`
	// Confirmatory says that a plan fixed this analysis before its outcomes, and
	// that the plan's time to look has come. Any other result is exploratory.
	Confirmatory bool   `json:"confirmatory"`
	Plan         string `json:"plan,omitempty"` // the name of the plan that was asked for
	// OtherPlans counts the other plans in the log that name one of these forecasters.
	OtherPlans int    `json:"other_plans"`
	PlanNote   string `json:"plan_note"` // all of that, in words
}

// A Finding is a way in which the log may flatter a conclusion. It accuses
// nobody: doc/audit.md gives the honest causes of each.
type Finding struct {
	Code    FindingCode `json:"code"`
	Message string      `json:"message"` // the wording may change between releases
}

// A FindingCode names a sort of [Finding].
type FindingCode string

// The sorts of finding.
const (
	KnownAtInFuture    FindingCode = "known_at_in_future"  // an outcome was recorded before its own known-at
	DeadlineReopened   FindingCode = "deadline_reopened"   // a deadline was extended after it had passed
	CorrectionsMatter  FindingCode = "corrections_matter"  // the outcomes as first recorded give another result
	AddedAfterOutcome  FindingCode = "added_after_outcome" // forecasts joined earlier ones once the outcome was in the log
	MissingMatter      FindingCode = "missing_matter"      // the winner skipped questions that could cost it the lead
	PickMatters        FindingCode = "pick_matters"        // another pick gives another verdict
	DuplicateQuestions FindingCode = "duplicate_questions" // questions differ only in their keys
	CohortMatters      FindingCode = "cohort_matters"      // the whole log gives another verdict
	ForeignRows        FindingCode = "foreign_rows"        // rows bear a study's name, and it did not issue them
	NotAttempted       FindingCode = "not_attempted"       // a study has cells with no forecast
	RankContradicted   FindingCode = "rank_contradicted"   // two forecasters' own comparison reverses their ranks
	Stale              FindingCode = "stale"               // the log has been corrected since the evaluation
)

// caveats holds the clause with which each finding qualifies a conclusion.
var caveats = map[FindingCode]string{
	KnownAtInFuture:    "some outcomes are dated later than they were recorded",
	DeadlineReopened:   "some deadlines were extended after they had passed",
	CorrectionsMatter:  "the outcomes as first recorded give another result",
	AddedAfterOutcome:  "some forecasts were added after their outcomes",
	MissingMatter:      "the questions that the winner skipped could reverse this",
	PickMatters:        "another pick gives another verdict",
	DuplicateQuestions: "some questions are counted twice",
	CohortMatters:      "the whole log gives another verdict",
	ForeignRows:        "some rows bear a study's name and are not its own",
	NotAttempted:       "the study has cells that were not attempted",
	RankContradicted:   "a paired comparison contradicts the ranks",
	Stale:              "the log has been corrected since",
}

// add adds those findings whose codes the basis lacks, and keeps all in order of code.
func (b *Basis) add(findings ...Finding) {
	for _, f := range findings {
		place, found := slices.BinarySearchFunc(b.Findings, f, func(x, y Finding) int { return cmp.Compare(x.Code, y.Code) })
		if !found {
			b.Findings = slices.Insert(b.Findings, place, f)
		}
	}
}

// A member is a group of a table, under the name by which it is reported.
type member struct {
	name  string
	table *table.Table
	group *table.Group
}

func groupsOf(t *table.Table) []member {
	members := make([]member, len(t.Groups))
	for i, g := range t.Groups {
		members[i] = member{name: g.Name, table: t, group: g}
	}
	return members
}

// basis returns the basis of figures about some groups, with the findings that
// need no verdict. AsPlanned says whether the analysis's own parameters are the plan's.
func (a *analyser) basis(asPlanned bool, members ...member) Basis {
	b := Basis{Filter: a.report.Spec.Cohort.String(), Weighting: a.report.Weighting, Findings: []Finding{}}
	a.plan().describe(&b, asPlanned, members)
	b.add(a.doubts(members)...)
	if n := a.report.CorrectionsSince; n > 0 {
		b.add(Finding{Stale, fmt.Sprintf("the log has had %s since this evaluation: evaluate again, and diff the two", plural(n, "correction"))})
	}
	return b
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
