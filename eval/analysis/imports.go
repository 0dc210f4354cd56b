package analysis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/internal/words"
)

// An ImportFilter is the log's record of an import that chose or derived its rows.
type ImportFilter struct {
	File    string   `json:"file"`
	Digest  string   `json:"digest"`
	Where   []string `json:"where,omitempty"`
	Derive  []string `json:"derive,omitempty"`
	Layout  []string `json:"layout,omitempty"` // the options that rearranged the rows, such as "melt m{draw}"
	Rows    int      `json:"rows"`
	LeftOut int      `json:"left_out"`
	// Skipped says why the whole of a hub's file was left out, if it was.
	Skipped string `json:"skipped,omitempty"`
}

// ImportFilters returns those of a report's log. The rows that they left out are in none of its counts.
func ImportFilters(report *eval.Report) []ImportFilter {
	filters := []ImportFilter{}
	for _, filed := range report.Judged.Ledger.Filters {
		var filter ImportFilter
		if ledger.ReadSome(filed.Document.Body, &filter) {
			filters = append(filters, filter)
		}
	}
	return filters
}

// String says in words what the import did.
func (f ImportFilter) String() string {
	if f.Skipped != "" {
		return "an import skipped the bad file " + f.Skipped
	}
	steps := slices.Clone(f.Layout)
	for _, expression := range f.Derive {
		steps = append(steps, "derive "+expression)
	}
	for _, expression := range f.Where {
		steps = append(steps, "where "+expression)
	}
	return fmt.Sprintf("the import of %s (%.12s) left out %d of %s: %s", f.File, f.Digest, f.LeftOut, words.Plural(f.Rows, "row"), strings.Join(steps, "; "))
}
