package render_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/render"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// hubPlaces gives each location's observation, and how far above it each model puts all its quantiles. That distance is the WIS.
var hubPlaces = map[string]struct{ observed, baseline, steady, bold float64 }{
	"US":    {1000, 200, 50, 60}, // Steady's largest loss is its best against the baseline.
	"06":    {100, 20, 10, 12},
	hostile: {10, 2, 3, 4},
}

// newHub has two targets, three weeks and two horizons. At the second horizon, steady's errors are doubled.
func newHub(t testing.TB, moreModels int) *store.Book {
	book := must(store.OpenTemp())
	t.Cleanup(func() { book.Close() })
	var records []record.Record
	for _, location := range []string{"US", "06", hostile} {
		place := hubPlaces[location]
		for i := range 2 * 3 * 2 {
			tags := record.Tags{
				"location": location, "target": []string{"cases", "deaths"}[i/6], "horizon": fmt.Sprint(i % 2),
				"target_end_date": fmt.Sprintf("2025-01-%d", 11+7*(i/2%3)), "reference_date": fmt.Sprintf("2025-01-%02d", 11+7*(i/2%3-i%2)),
			}
			q := record.Question{Key: fmt.Sprint(location, i), Type: record.Numeric, Tags: tags}
			records = append(records, q, record.Outcome{Question: q.ID(), Answer: record.Number(place.observed)})
			errors := map[string]float64{"hub-baseline": place.baseline, "steady": place.steady * float64(1+i%2), "bold": 2 * place.bold}
			for m := range moreModels {
				errors[fmt.Sprint("m", m)] = place.bold + float64(m+i)
			}
			for model, e := range errors {
				x := place.observed + e
				records = append(records, record.Forecast{Question: q.ID(), Forecaster: model, Output: record.Quantiles{Levels: []float64{0.25, 0.5, 0.75}, Values: []float64{x, x, x}}})
			}
		}
	}
	must(book.Append(t.Context(), records...))
	return book
}

// folderPage names each request's result by its place, as set0 and so on.
func folderPage(t testing.TB, book *store.Book, requests ...analysis.Request) string {
	var page render.FolderPage
	var sections []*render.Section
	for i, request := range requests {
		request.Evaluation.Rule, request.Evaluation.Waive = rules.WISV1, rules.Waivable
		sections = append(sections, must(page.Add(t.Context(), fmt.Sprint("set", i), must(request.Run(t.Context(), book.Snapshot())))))
	}
	var html strings.Builder
	must(0, page.Document(sections, false).Write(&html))
	return html.String()
}

var (
	season = analysis.Request{Analysis: analysis.LeaderboardSpec{Baseline: "hub-baseline"}}
	states = analysis.Request{Evaluation: eval.Spec{Cohort: eval.Cohort{NotTags: map[string][]string{"location": {"US"}}}}, Analysis: analysis.LeaderboardSpec{}}
)

// wantInProfile needs the first profile of a model to match each pattern.
func wantInProfile(t *testing.T, html, model string, patterns ...string) {
	t.Helper()
	profile := regexp.MustCompile(`(?s)data-name="` + model + `">.*?</details>`).FindString(html)
	profile = regexp.MustCompile(`<svg.*?</svg>`).ReplaceAllString(profile, "<svg>")
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(profile) {
			t.Errorf("%s lacks %s:\n%s", model, pattern, profile)
		}
	}
}

func TestAModelIsDiagnosedAgainstTheBaseline(t *testing.T) {
	html := folderPage(t, newHub(t, 0), season, states)
	wantInProfile(t, html, "steady",
		`>US<b>0.62</b>`, `>06<b>0.25</b>`, `/script&gt;<b>-1.25</b>`, // 1 − 75/200, 1 − 15/20 and 1 − 4.5/2
		`by horizon.*\n.*>0<b>0.72</b>.*>1<b>0.43</b>`, // 1 − 63/222 and 1 − 126/222
		`by target_end_date.*\n.*>2025-01-11<b>0.57</b>.*>2025-01-25<`,
		`Largest series</h4><svg><figcaption>horizon 0, location US \(n = 3\)`,
		`Best against the baseline</h4><svg><figcaption>horizon 0, location US \(n = 3\), skill 0.75`,
		`Worst against the baseline</h4><svg><figcaption>horizon 1, location &lt;script.*skill -2.00`,
		`<a href="#result-set0">Back to the table`)
	// The second set names no baseline, so the one that is called so is taken.
	_, second, _ := strings.Cut(html, `<div class="set" data-name="set1">`)
	wantInProfile(t, second, "steady", `Best against the baseline</h4><svg><figcaption>horizon 0, location 06 \(n = 3\), skill 0.50`)
	if strings.Count(html, "<script") != 1 || strings.Count(html, `class="panel"`) != 4 || strings.Contains(html, "reference_date") {
		t.Error("a location is markup, a target is missing, or the dates are told twice")
	}
}

func TestAModelSeesWhatARevisionDidToItsRank(t *testing.T) {
	book := newHub(t, 0)
	for i := range 6 { // The US rises to bold's forecast, which is then the best on cases.
		must(book.Resolve(t.Context(), fmt.Sprint("US", i), record.Outcome{Answer: record.Number(1120)}, "revised"))
	}
	html := folderPage(t, book, season)
	wantInProfile(t, html, "bold", `<mark>rank 2 before revisions</mark>`, `WIS would be 50.67 in place of 10.67, and its rank would be 2 in place of 1`)
	wantInProfile(t, html, "hub-baseline", `rank would still be 3`)
}

func TestAFoldersPageRanksNobodyItself(t *testing.T) {
	comparison := analysis.ComparisonSpec{Names: []string{"steady", "bold"}, Tags: []string{"target"}, Resamples: 100}
	html := folderPage(t, newHub(t, 0), analysis.Request{Analysis: comparison})
	if body, _, _ := strings.Cut(html, "<script>"); regexp.MustCompile(`\branks?\b`).MatchString(body) || !strings.Contains(html, "steady − bold") {
		t.Error("the page has a rank, or lacks the named comparison")
	}
}

func TestAPageStaysUnderItsSize(t *testing.T) {
	summary := analysis.Request{Analysis: analysis.SummarySpec{}}
	html := folderPage(t, newHub(t, 400), summary, analysis.Request{Evaluation: states.Evaluation, Analysis: summary.Analysis})
	if len(html) > 5e6 || !strings.Contains(html, "room for the pictures of only") || strings.Count(html, "<details") != 2*403 {
		t.Errorf("it has %d bytes and %d profiles", len(html), strings.Count(html, "<details"))
	}
}

func TestEachTargetHasItsOwnTableAndPlot(t *testing.T) {
	html := folderPage(t, newHub(t, 0), season)
	result, _, _ := strings.Cut(html, `<section id="details">`)
	for _, target := range []string{"cases", "deaths"} {
		table := regexp.MustCompile(`(?s)<h3>` + target + `</h3>.*?</table>`).FindString(result)
		if strings.Count(table, "<tr>") != 1+3 || strings.Contains(table, ">target<") {
			t.Errorf("the table of %s should have three models and no column of targets:\n%s", target, table)
		}
	}
	if strings.Count(result, "<svg") != 2 || strings.Count(result, ">steady</text>") != 2 {
		t.Errorf("each target should have a plot that names the models alone:\n%s", result)
	}
}

// addLocation gives steady and the baseline one question on cases, on which steady's skill is 1 − own/100.
func addLocation(t *testing.T, book *store.Book, location string, own float64) {
	q := record.Question{Key: location, Type: record.Numeric, Tags: record.Tags{"location": location, "target": "cases", "horizon": "0", "target_end_date": "2025-01-11"}}
	at := func(model string, x float64) record.Forecast {
		return record.Forecast{Question: q.ID(), Forecaster: model, Output: record.Quantiles{Levels: []float64{0.25, 0.5, 0.75}, Values: []float64{x, x, x}}}
	}
	must(book.Append(t.Context(), q, record.Outcome{Question: q.ID(), Answer: record.Number(0)}, at("steady", own), at("hub-baseline", 100)))
}

func TestAShortSeriesIsNotTheWorstByChance(t *testing.T) {
	book := newHub(t, 0)
	addLocation(t, book, "once", 1000)
	wantInProfile(t, folderPage(t, book, season), "steady", `>once<b>-9.00</b>`, `Worst against the baseline</h4><svg><figcaption>horizon 1, location &lt;script`)
}

func TestOfTooManyLocationsTheBestAndTheWorstAreKept(t *testing.T) {
	book := newHub(t, 0)
	for i := range 130 {
		addLocation(t, book, fmt.Sprint("L", i), float64(1+i))
	}
	wantInProfile(t, folderPage(t, book, season), "steady", `without 13 that`, `>L0<b>0.99</b>`, `>L129<b>-0.30</b>`)
}

func TestAnOldStaleSetHasOnlyItsTable(t *testing.T) {
	book := newHub(t, 0)
	request := season
	request.Evaluation = eval.Spec{Rule: rules.WISV1, Waive: rules.Waivable}
	old := must(request.Run(t.Context(), book.Snapshot()))
	addLocation(t, book, "new", 50)
	must(0, old.CheckStale(t.Context(), book.Snapshot(), time.Time{}))

	var page render.FolderPage
	thisWeek := must(page.Add(t.Context(), "this-week", must(request.Run(t.Context(), book.Snapshot()))))
	lastWeek := must(page.Add(t.Context(), "last-week", old))
	var html strings.Builder
	must(0, page.Document([]*render.Section{lastWeek, thisWeek}, false).Write(&html))
	if got := regexp.MustCompile(`(class="result" id|class="set" data-name)="[^"]*"`).FindAllString(html.String(), -1); len(got) != 3 ||
		!strings.Contains(got[0], "this-week") || !strings.Contains(got[1], "last-week") || !strings.Contains(got[2], "this-week") {
		t.Errorf("the stale result should come last, and have no details: %v", got)
	}
}

func TestATargetWithNoOutcomeYetIsNamedAndHasNoProfiles(t *testing.T) {
	book := newHub(t, 0)
	q := record.Question{Key: "open", Type: record.Numeric, Tags: record.Tags{"target": "admissions"}}
	must(book.Append(t.Context(), q, record.Forecast{Question: q.ID(), Forecaster: "steady", Output: record.Quantiles{Levels: []float64{0.5}, Values: []float64{1}}}))
	html := folderPage(t, book, season)
	if strings.Count(html, `class="panel"`) != 2 || !strings.Contains(html, "nothing is scored on admissions") {
		t.Errorf("it has %d panels", strings.Count(html, `class="panel"`))
	}
}
