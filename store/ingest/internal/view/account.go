package view

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"lukechampine.com/blake3"

	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
)

// Count enters a row that a cursor has loaded in the report.
func (v *View) Count(at report.Place, skip string, isShort bool) {
	v.job.Report.Rows++
	switch skip {
	case "":
		v.kept++
	case skipFiltered:
		v.leftOut++
	default:
		v.job.Report.Skipped[skip]++
	}
	if isShort {
		v.shortLines = append(v.shortLines, at.Line)
	}
}

// Rearranged marks a setting as used, and has the log record it under a name.
func (v *View) Rearranged(name string, s option.Setting) {
	v.job.Unused.Use(s)
	if entry := name + " " + strings.TrimPrefix(s.Key+"="+s.Value, "="); !slices.Contains(v.layout, entry) {
		v.layout = append(v.layout, entry)
	}
}

// Finish reports what a counted pass over the rows has found, and records the options that applied.
func (v *View) Finish() error {
	const shown = 10
	r := v.job.Report
	if v.Grid.Titles > 0 {
		r.Rows += v.Grid.Titles
		r.Skipped["above the header"] += v.Grid.Titles
	}
	if v.leftOut > 0 {
		r.Skipped["left out by "+r.Spell(option.Where)] += v.leftOut
	}
	if n := len(v.shortLines); n > 0 {
		lines := strings.Trim(fmt.Sprint(v.shortLines[:min(n, shown)]), "[]")
		r.Notef("%s: rows with fewer cells than the header, whose last cells are read as blank: %d, from line %s",
			v.File.Name, n, strings.ReplaceAll(lines, " ", ", line "))
	}
	for _, code := range v.job.Missing {
		v.Rearranged("missing", option.Missing.To(code))
	}
	return v.recordFilter()
}

// recordFilter puts the options in the log, once for each content that they are applied to.
func (v *View) recordFilter() (err error) {
	filter := imported.Filter{Sheet: v.job.Sheet, Where: v.conditions, Layout: v.layout, Rows: v.kept + v.leftOut, LeftOut: v.leftOut}
	for _, d := range v.derived {
		if d.by.Option == option.Derive.Option {
			filter.Derive = append(filter.Derive, v.names[d.index])
		}
	}
	if filter.Where == nil && filter.Derive == nil && filter.Layout == nil {
		return nil
	}
	if filter.Digest, err = v.File.Digest(); err != nil {
		return err
	}
	identity, err := json.Marshal(filter) // The file's name is no part of it.
	if err != nil {
		return err
	}
	filter.File = filepath.Base(v.File.Name)
	v.job.Sink.Origin(imported.FilterType, fmt.Sprintf("%x", blake3.Sum256(identity)), filter)
	if v.HasExpressions() {
		v.job.Report.Cautionf("%s: the log records the expressions, and that %d of %d rows were left out", v.File.Name, filter.LeftOut, filter.Rows)
	}
	return nil
}
