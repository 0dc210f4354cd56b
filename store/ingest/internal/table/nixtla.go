package table

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// Nixtla's libraries write a row for each series and time, and in cross-validation
// for each cutoff too. Each model has a column of points, and columns for its intervals.
// Prophet's cross-validation is the same, for one series and with one model, called yhat.

var (
	nixtlaKeys   = []string{"unique_id", "ds"}
	nixtlaHeader = regexp.MustCompile(`(?i)^(.+?)[-_. ](?:(median)|(lo|hi|q)[-_. ](\d+(?:\.\d+)?))$`) // R and SQL turn hyphens into other marks.
)

// nixtlaCells returns the models' columns, if the table is Nixtla's and no option says what its forecasts are.
func (t *table) nixtlaCells() (melted []meltedCell) {
	l := t.base
	series, period := source.Find(t.view.Header, nixtlaKeys[0]), source.Find(t.view.Header, nixtlaKeys[1])
	cutoff := l.origins[colCutoff].cells
	key, library := []int{series}, "Nixtla"
	if series < 0 && cutoff != nil && source.Find(t.view.Header, "yhat") >= 0 {
		key, library = nil, "Prophet"
	}
	// With observations and no cutoff, it is the data that the models were given, and its other columns are covariates.
	if slices.Contains(key, -1) || period < 0 || l.has(ofOutput) || (l.gives(colOutcome) && cutoff == nil && !slices.ContainsFunc(t.view.Header, nixtlaHeader.MatchString)) {
		return nil
	}
	for _, i := range t.untaken() {
		header := t.view.Header[i]
		isModel := !isRowNumber(header) && !detailHeader.MatchString(header) && !slices.Contains([]string{"fold", "h", "horizon"}, text.Bare(header))
		// A few cells that are no numbers are faults of their rows, and must not hide the model.
		if p := t.profile(i); i != series && i != period && isModel && p.count > p.words {
			melted = append(melted, t.nixtlaCell(i))
		}
	}
	for _, m := range melted {
		model, isMedian := m.gives["forecaster"], m.gives["quantile_level"] == "50%"
		if isMedian && !slices.Contains(t.view.Header, model) { // A model that is trained on quantiles has no other point.
			melted = append(melted, meltedCell{cell: m.cell, into: colPoint, gives: map[column]string{"forecaster": model}})
		}
	}
	if melted == nil {
		return nil
	}
	if cutoff != nil && !l.origins[colCluster].isChosen() && !l.gives(colCluster) {
		l.origins[colCluster].cells = slices.Concat(key, cutoff) // The errors of one forecast's steps move together.
	}
	t.unit = slices.Concat(key, []int{period}, cutoff)
	if cutoff != nil && t.profile(cutoff[0]).isNumeric() {
		l.origins[colCutoff] = origin{} // The periods are numbered, and not dated.
	}
	l.index()
	t.job.Report.Notef("%s: this is read as %s's table, with a point forecast and any quantiles for each model", t.view.File.Name, library)
	return melted
}

// nixtlaCell reads a header such as ETS, ETS-median or ETS-lo-80, which is the 10% quantile.
func (t *table) nixtlaCell(i int) meltedCell {
	header := t.view.Header[i]
	match := nixtlaHeader.FindStringSubmatch(header)
	isOtherQuantile := func(other string) bool {
		if other == header || !strings.HasPrefix(other, match[1]) {
			return false
		}
		its := nixtlaHeader.FindStringSubmatch(other)
		return its != nil && its[1] == match[1]
	}
	// A median with no other quantile, such as ensemble_median, is a model's own name.
	if match == nil || (match[2] != "" && !strings.HasSuffix(header, "-median") && !slices.ContainsFunc(t.view.Header, isOtherQuantile)) {
		return meltedCell{cell: i, into: colPoint, gives: map[column]string{"forecaster": header}}
	}
	percent, _ := strconv.ParseFloat(match[4], 64) // A median has none.
	switch strings.ToLower(match[3]) {
	case "lo":
		percent = 50 - percent/2
	case "hi", "":
		percent = 50 + percent/2
	}
	return meltedCell{cell: i, into: colValue, gives: map[column]string{"forecaster": match[1], "quantile_level": cell.Format(percent, 64) + "%"}}
}
