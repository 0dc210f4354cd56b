package table

import (
	"regexp"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// This file finds unused headers whose names resemble a column's. It never reads one as that column, and only tells the user.

// lookalikes holds headers that are often a column, but not surely enough to be read as it.
var lookalikes = map[field][]string{
	colQuestion:      {"id", "ticker", "marketticker"},
	colText:          {"title"},
	colIssued:        {"timestamp", "createdat"},
	colDeadline:      {"closetime"},
	colKnownAt:       {"resolutiondate"},
	colForecaster:    {"user", "username", "modelid", "modelname", "modeltype", "forecasttype", "method"},
	colQuantileLevel: {"quantile", "q", "tau", "percentile"},
	colDraw:          {"member", "ensemble", "ensemblemember", "parameter", "realization"},
}

// lookalike returns the first unused cell that may be a column which the table lacks, or −1.
func (t *table) lookalike(f field) int {
	for _, i := range t.unused() {
		name := t.view.Field(i)
		own, isColumn := column(name).field()
		isAlike := (isColumn && own == f) || slices.Contains(lookalikes[f], text.Bare(name))
		switch f {
		case colOutcome: // A target that is no number names what is forecast.
			isAlike = outcomeHeader.MatchString(name) && (!strings.Contains(text.Bare(name), "target") || t.profile(i).isNumeric()) && t.mayNameLabel(i)
		case colQuantileLevel:
			isAlike = isAlike && t.profile(i).fitsProbabilities()
		}
		if isAlike && !t.gives(f) && !t.base.origins[f].isChosen() {
			return i
		}
	}
	return -1
}

// mayNameLabel reports whether some row's cell holds one of the labels that the options give, or they give none.
func (t *table) mayNameLabel(i int) bool {
	return len(t.job.Labels) == 0 || t.some(func(cells []string) bool {
		_, isLabel := t.job.Labels[origin{cells: []int{i}}.read(cells, "+")]
		return isLabel
	})
}

// levels returns the unused cell that by its name and its values holds the levels of quantiles, or −1.
func (t *table) levels() int {
	if i := t.lookalike(colQuantileLevel); i >= 0 && strings.HasPrefix(text.Bare(t.view.Field(i)), "quantile") {
		return i
	}
	return -1
}

// detailHeader matches the headers of what is said about a forecast, and is none itself.
var detailHeader = regexp.MustCompile(`(?i)(^|[^a-z])(lower|upper|std|sd|se|error|residual)($|[^a-z])`)

var outcomeHeader = regexp.MustCompile(`(?i)(^|[^a-z])(outcome|result|target|(ground)?truth|true|real|obs|observed|observation|actual|reali[sz]ed|rlz|happened|won|winner|y.?test)s?\d*($|[ _](value|price)s?$)`)

var pointHeader = regexp.MustCompile(`^(mean|median|yhat|ypred|fitted|estimate|fcst|.*(pred|forecast).*)$`)

func soundsLikePoint(header string) bool {
	bare := text.Bare(header)
	return pointHeader.MatchString(bare) && !strings.Contains(bare, "date") && !strings.Contains(bare, "time") && !strings.HasSuffix(bare, "id")
}

var (
	lowerHeader = regexp.MustCompile(`(?i)(^|[^a-z])(lower|lwr)($|[^a-z])`)
	upperHeader = regexp.MustCompile(`(?i)(^|[^a-z])(upper|upr)($|[^a-z])`)
)

// noteInterval says how to read the two ends of an interval that stand unused beside a point.
func (t *table) noteInterval() {
	if !t.gives(colPoint) || len(t.layouts) > 1 {
		return
	}
	ends := func(header *regexp.Regexp) []int {
		return slices.DeleteFunc(t.unused(), func(i int) bool { return !header.MatchString(t.view.Header[i]) || !t.profile(i).isNumeric() })
	}
	lower, upper := ends(lowerHeader), ends(upperHeader)
	if len(lower) != 1 || len(upper) != 1 {
		return
	}
	settings := []option.Setting{option.Columns.For("lower", t.view.Header[lower[0]]), option.Columns.For("upper", t.view.Header[upper[0]]), option.Set.For("level", "80%")}
	for _, f := range []field{colQuestion, colCluster} { // With those options, a library's table would no longer be recognised.
		if cells := t.layouts[0].origins[f].cells; t.unit != nil && cells != nil {
			settings = append(settings, option.Columns.For(f.String(), joinedNames(t.view, cells)))
		}
	}
	t.job.Report.Notef("%s: to score the intervals in place of the points, if each is an 80%% interval, import into a new store with %w", t.view.File.Name, option.Together(settings))
}

// noteUnused names the headers that nothing reads, and says how to read those that look useful.
func (t *table) noteUnused() {
	var names []string
	var hints []option.Setting
	for _, i := range t.unused() {
		header := t.view.Header[i]
		names = append(names, header)
		if tag, _ := column(header).tag(); tag != "" {
			hints = append(hints, option.Columns.For(header, header))
		}
	}
	if names == nil {
		return
	}
	for f := range fieldCount {
		// A table has one output, so another would take the place of the one that is read.
		if i := t.lookalike(f); i >= 0 && !f.is(ofSeries|ofOutput) {
			hints = append(hints, option.Columns.For(f.String(), t.view.Header[i]))
		}
	}
	t.job.Report.Notef("%s: columns not used: %.500s", t.view.File.Name, strings.Join(names, ", "))
	t.noteInterval()
	if hints != nil {
		t.job.Report.Notef("%s: these may be of use, in a new store or with %w: %w", t.view.File.Name, option.Correct, option.Together(hints[:min(len(hints), 10)]))
	}
}
