package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval/internal/audit"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// A Basis says what a conclusion rests on, besides its figures.
type Basis struct {
	// Filter says in words which forecasts the cohort holds.
	Filter string `json:"filter"`
	// Weighting says in words how means are weighted. It is empty if they are not.
	Weighting string    `json:"weighting,omitempty"`
	Findings  []Finding `json:"findings"`
	// Witnesses names who signed the time-stamps behind the witnessed rows, on the stamps' own word.
	Witnesses []string `json:"witnesses,omitempty"`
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
	MissingMatter      FindingCode = "missing_matter"      // the losses that either side lacks could cost the winner its lead
	PickMatters        FindingCode = "pick_matters"        // another pick gives another verdict
	DuplicateQuestions FindingCode = "duplicate_questions" // questions differ only in their keys
	CohortMatters      FindingCode = "cohort_matters"      // the whole log gives another verdict
	ForeignRows        FindingCode = "foreign_rows"        // rows bear a study's name, and it did not issue them
	NotAttempted       FindingCode = "not_attempted"       // a study has cells with no forecast
	RankContradicted   FindingCode = "rank_contradicted"   // two forecasters' own comparison reverses their ranks
	Stale              FindingCode = "stale"               // the request gives other figures on the log as it now stands

	UnresolvedMatter      FindingCode = "unresolved_matter"       // overdue questions could change the verdict
	ExcludedMatter        FindingCode = "excluded_matter"         // questions on which every forecast is excluded could change the verdict
	WeightsMatter         FindingCode = "weights_matter"          // equal weights give another result
	LateCorrectionsMatter FindingCode = "late_corrections_matter" // the result hangs on corrections that were made with hindsight
	RuleMatters           FindingCode = "rule_matters"            // a related scoring rule favours the other side
	ClustersMatter        FindingCode = "clusters_matter"         // the questions' own clusters give another verdict
	ChoiceMatters         FindingCode = "choice_matters"          // the default for some other choice gives another result
	BestOfMany            FindingCode = "best_of_many"            // the verdict does not survive a correction for the forecasters in the log
	MergedLog             FindingCode = "merged_log"              // records came from another log, which had corrections
	StampSelfSigned       FindingCode = "stamp_self_signed"       // no authority vouches for the signer of a time-stamp
)

// caveats holds the clause with which each finding qualifies a conclusion.
var caveats = map[FindingCode]string{
	KnownAtInFuture:    "some outcomes are dated later than they were recorded",
	DeadlineReopened:   "some deadlines were extended after they had passed",
	CorrectionsMatter:  "the outcomes as first recorded give another result",
	AddedAfterOutcome:  "some forecasts were added after their outcomes",
	MissingMatter:      "the forecasts that are missing could reverse this",
	PickMatters:        "another pick gives another verdict",
	DuplicateQuestions: "some questions are counted twice",
	CohortMatters:      "the whole log gives another verdict",
	ForeignRows:        "some forecasts carry a study's name and were not made by it",
	NotAttempted:       "the study has cells that were not attempted",
	RankContradicted:   "a paired comparison contradicts the ranks",
	Stale:              "the log now gives other figures",

	UnresolvedMatter:      "questions that were left unresolved could change this",
	ExcludedMatter:        "questions that were excluded could change this",
	WeightsMatter:         "equal weights give another result",
	LateCorrectionsMatter: "this hangs on corrections that were made with hindsight",
	RuleMatters:           "a related scoring rule favours the other side",
	ClustersMatter:        "the questions' own clusters give another verdict",
	ChoiceMatters:         "the default for one of the choices gives another result",
	BestOfMany:            "the best of so many forecasters could do as well by luck",
	MergedLog:             "some records came from another log, which had corrections",
	StampSelfSigned:       "a time-stamp is self-signed",
}

// Clause returns the words with which the finding qualifies a conclusion, and its code.
func (f Finding) Clause() string { return fmt.Sprintf("%s (%s)", caveats[f.Code], f.Code) }

// add adds those findings whose codes the basis lacks, and keeps all in order of code.
func (b *Basis) add(findings ...Finding) {
	for _, f := range findings {
		place, found := slices.BinarySearchFunc(b.Findings, f, func(x, y Finding) int { return cmp.Compare(x.Code, y.Code) })
		if !found {
			b.Findings = slices.Insert(slices.Clip(b.Findings), place, f)
		}
		if (f.Code == UnresolvedMatter || f.Code == ExcludedMatter) && b.Confirmatory {
			_, others, _ := strings.Cut(b.PlanNote, "; ")
			b.Confirmatory = false
			b.PlanNote = fmt.Sprintf("not confirmatory under the plan %s while questions that are left out could change its verdict; %s", b.Plan, others)
		}
	}
}

type member = audit.Member

func groupsOf(t *table.Table) []member {
	members := make([]member, len(t.Groups))
	for i, g := range t.Groups {
		members[i] = member{Name: g.Name, Table: t, Group: g}
	}
	return members
}

// basis returns the basis of figures about some groups, with the findings that
// need no verdict. AsPlanned says whether the analysis's own parameters are the plan's.
func (a *analyser) basis(asPlanned bool, members ...member) Basis {
	b := Basis{Filter: a.report.Spec.Cohort.String(), Weighting: a.report.Weighting, Findings: []Finding{}}
	a.plan().describe(&b, asPlanned, members)
	b.add(a.doubts(members)...)
	if a.report.Counts.Witnessed > 0 {
		for _, signer := range a.signers() {
			b.Witnesses = sortedSet(append(b.Witnesses, signer.Name))
		}
	}
	return b
}

func (a *analyser) doubts(members []member) (findings []Finding) {
	var found []audit.Finding
	if len(members) > 0 {
		found = audit.Doubts(members, a.duplicates())
	}
	if !a.release.IsPast() {
		found = append(found, audit.Origins(a.rows.Ledger, a.signers())...)
	}
	for _, f := range found {
		findings = append(findings, Finding{FindingCode(f.Code), f.Message})
	}
	return findings
}

func (b *Basis) has(code FindingCode) bool {
	return slices.ContainsFunc(b.Findings, func(f Finding) bool { return f.Code == code })
}

// Ending returns the end of a conclusion, with a clause for each finding, so that it cannot be quoted without them.
func (b *Basis) Ending() string {
	var clauses []string
	for _, f := range b.Findings {
		clauses = append(clauses, f.Clause())
	}
	if len(clauses) == 0 {
		return "."
	}
	return "; but " + strings.Join(clauses, ", and ") + "."
}

// qualify adds findings to the basis, and to the ending of its conclusion.
func (b *Basis) qualify(conclusion *string, findings ...Finding) {
	claim := strings.TrimSuffix(*conclusion, b.Ending())
	b.add(findings...)
	*conclusion = claim + b.Ending()
}
