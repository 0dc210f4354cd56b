package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/internal/imported"
)

// targetDataOf says in words which of a hub's target data gave a report's outcomes.
// Where several imports read the same files, it names the newest that gave any of them.
func targetDataOf(report *eval.Report) (clauses []string) {
	l := report.Judged.Ledger
	isTargetData := func(f imported.File) bool { return f.IsTargetData }
	hasTargetData := func(s imported.Sources) bool { return slices.ContainsFunc(s.Files, isTargetData) }
	if !slices.ContainsFunc(slices.Collect(maps.Values(l.Sources)), hasTargetData) {
		return nil
	}
	writes := map[int64]bool{}
	for _, question := range report.Judged.ScoredQuestions() {
		writes[l.OutcomeRecorded(question)] = true
	}
	newest := map[string]string{} // by the first file's name and layout
	for _, write := range slices.Sorted(maps.Keys(writes)) {
		sources := l.Sources[write]
		files := slices.DeleteFunc(slices.Clone(sources.Files), func(f imported.File) bool { return !f.IsTargetData })
		if len(files) == 0 {
			continue
		}
		const most = 4
		var names []string
		for _, f := range files[:min(len(files), most)] {
			names = append(names, fmt.Sprintf("%s (%.12s)", f.Name, f.Digest))
		}
		clause := "outcomes are from " + strings.Join(names, ", ")
		if len(files) > most {
			clause += fmt.Sprintf(" and %d more", len(files)-most)
		}
		if !sources.Vintage.IsZero() {
			clause += fmt.Sprintf(", as of the vintage %v", sources.Vintage)
		}
		layout := strings.Join(files[0].Layout, "; ")
		if layout != "" {
			clause += ", read with " + layout
		}
		newest[files[0].Name+"\n"+layout] = clause
	}
	return firstFew(slices.Sorted(maps.Values(newest)))
}
