package ingest_test

import (
	"fmt"
	"math"
	"reflect"
	"testing"

	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

const siteQuestionHeader = "Question ID,Post ID,Question Title,Label,Question Type,MC Options (All),Continuous Range,Open Lower Bound,Open Upper Bound," +
	"Open Time,CP Reveal Time,Scheduled Close Time,Actual Close Time,Resolution,Resolution Known Time,Question Weight\n"

// siteQuestion returns a file with question 1. Answers holds its cells from Question Type to Open Upper Bound.
func siteQuestion(answers, resolution string) string {
	return siteQuestionHeader + "1,9,How many?,in May," + answers + ",2024-01-01,2024-01-05,2024-02-01,2024-01-20," + resolution + ",2024-01-25,0.5\n"
}

// siteForecast returns a file with one forecast. Output holds its cells from Probability Yes to Continuous CDF.
func siteForecast(output string) string {
	return metaculusForecasts + "1,7,ann,False,2024-01-02,," + output + ",\n"
}

const (
	siteBinary  = "binary,,,,"
	siteOptions = `multiple_choice,"['Red', ""It's blue"", 'Other']",,,`
	siteRange   = `numeric,,"[0.0, 5.0, 10.0]",False,True`
)

func TestMetaculussQuestionKeepsItsTimes(t *testing.T) {
	book := newBook(t)
	must(load(t, book, ingest.Options{}, siteQuestion(siteRange, "7"), siteForecast(`,,"[0, 0.25, 0.75]"`)))
	q, o := recordsOf[record.Question](t, book)[0], recordsOf[record.Outcome](t, book)[0]
	got := fmt.Sprintln(q.Text, q.Cluster, q.OpensAt, q.SpotAt, q.Deadline, *q.Weight, q.Tags, o.ClosedAt, o.KnownAt)
	if got != "How many? (in May) post 9 2024-01-01 2024-01-05 2024-02-01 0.5 map[open_bounds:upper type:numeric] 2024-01-20 2024-01-25\n" {
		t.Error(got)
	}
}

func TestMetaculussOutputsAndAnswers(t *testing.T) {
	cdf := record.CDF{Thresholds: []float64{0, 5, 10}, Probabilities: []float64{0, 0.25, 0.75}}
	for name, c := range map[string]struct {
		answers, resolution, forecast string
		output                        record.Output
		answer                        record.Answer
	}{
		"binary":   {siteBinary, "no", "0.3,,", record.Probability(0.3), record.No},
		"annulled": {siteBinary, "annulled", "0.3,,", record.Probability(0.3), record.Annulled},
		"an option that came later": {siteOptions, "It's blue", `,"[0.25, None, 0.75]",`,
			record.Distribution{"Red": 0.25, "Other": 0.75}, record.Labels{"It's blue"}},
		"in the range": {siteRange, "7", `,,"[0, 0.25, 0.75]"`, cdf, record.Number(7)},
		"above it":     {siteRange, "above_upper_bound", `,,"[0, 0.25, 0.75]"`, cdf, record.Range{Above: 10, AtMost: math.Inf(1)}},
		"below it":     {siteRange, "below_lower_bound", `,,"[0, 0.25, 0.75]"`, cdf, record.Range{Above: math.Inf(-1), AtMost: 0}},
		"fewer points than the range": {`discrete,,"[-0.5, 0, 0.5, 1, 1.5]",False,False`, "1", `,,"[0, 0.25, 1]"`,
			record.CDF{Thresholds: []float64{-0.5, 0.5, 1.5}, Probabilities: []float64{0, 0.25, 1}}, record.Number(1)},
	} {
		t.Run(name, func(t *testing.T) {
			book := newBook(t)
			must(load(t, book, ingest.Options{}, siteQuestion(c.answers, c.resolution), siteForecast(c.forecast)))
			f, o := recordsOf[record.Forecast](t, book)[0], recordsOf[record.Outcome](t, book)[0]
			if !reflect.DeepEqual(f.Output, c.output) || !reflect.DeepEqual(o.Answer, c.answer) {
				t.Errorf("got %v and %v, want %v and %v", f.Output, o.Answer, c.output, c.answer)
			}
		})
	}
}

func TestMetaculussExportIsRefusedByCause(t *testing.T) {
	for want, files := range map[string][]string{
		"2 probabilities, and the question 3 options": {siteQuestion(siteOptions, ""), siteForecast(`,"[0.5, 0.5]",`)},
		"2 points, and the question's range 3":        {siteQuestion(siteRange, ""), siteForecast(`,,"[0, 1]"`)},
		"it is not binary, multiple_choice":           {siteQuestion("group,,,,", ""), siteForecast("0.3,,")},
		"needs options":                               {siteQuestion("multiple_choice,,,,", ""), siteForecast("0.3,,")},
		"curly quotes":                                {siteQuestion("multiple_choice,[‘Red’],,,", ""), siteForecast(",[1],")},
		"not a list as Python writes one":             {siteQuestion("multiple_choice,['Red' 'Blue'],,,", ""), siteForecast(",[1],")},
		"it is not yes, no":                           {siteQuestion(siteBinary, "perhaps"), siteForecast("0.3,,")},
		"is in no question_data.csv":                  {siteForecast("0.3,,")},
	} {
		_, err := load(t, newBook(t), ingest.Options{}, files...)
		wantRefusal(t, want, err)
	}
}

func TestMetaculussFolderBringsTheSitesScoresOnce(t *testing.T) {
	folder, book := writeFolder(t, map[string]string{
		"question_data.csv": siteQuestion(siteBinary, "yes"),
		"forecast_data.csv": siteForecast("0.8,,"),
		"score_data.csv":    "Question ID,User Username,Score Type,Score\n1,ann,spot_baseline,67.8\n",
	}), newBook(t)
	for range 2 {
		must(ingest.Import(t.Context(), book, ingest.Options{}, ingest.File(folder)))
	}
	if got := documentsOf(t, book, imported.SiteScoresType); got != `{"question":"1","scores":{"spot-baseline":{"ann":67.8}}}` {
		t.Error(got)
	}
}
