package resolve

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// fredRequests asks for the observation and, if the question compares with the
// value at release, for the last observations that are dated before the release.
func fredRequests(r Release) []string {
	requests := []string{fredObservationRequest(r)}
	if r.Template.Above == AtRelease {
		// Two years hold a figure of an annual series, and stay under FRED's limit of 2,000 vintages of a daily one.
		query := fredQuery(r, Offset{Months: -24}, Offset{Days: -1})
		query.Set("sort_order", "desc")
		query.Set("limit", "50")
		requests = append(requests, fredRequest(r, query))
	}
	return requests
}

// fredObservationRequest asks for a month more than it needs, because later
// observations tell a date that has no figure from one that has none yet.
func fredObservationRequest(r Release) string {
	observation := r.Template.Observation
	return fredRequest(r, fredQuery(r, observation, observation.plus(31)))
}

// fredQuery selects a range of observations, in the vintages that the template names.
func fredQuery(r Release, from, to Offset) url.Values {
	t := r.Template
	query := url.Values{
		"observation_start": {r.date(from)},
		"observation_end":   {r.date(to)},
		"realtime_start":    {r.date(from)},
		"realtime_end":      {"9999-12-31"},
	}
	switch {
	case t.namesVintage():
		query.Set("realtime_start", r.date(t.Vintage))
		query.Set("realtime_end", r.date(t.Vintage))
	case !t.followsRevisions():
		query.Set("output_type", "4") // This selects first releases.
	}
	return query
}

func fredRequest(r Release, query url.Values) string {
	query.Set("series_id", r.Template.Series)
	query.Set("file_type", "json")
	return "/fred/series/observations?" + query.Encode()
}

type fredBody struct {
	Message      string    `json:"error_message"`
	Code         int       `json:"error_code"`
	Count        int       `json:"count"`
	Observations []fredRow `json:"observations"`
}

type fredRow struct {
	Date  string `json:"date"`
	Value string `json:"value"`
	Since string `json:"realtime_start"`
}

// fredReader returns a reader of both responses. The parsers differ only in how they find the baseline.
func fredReader(baseline func(Release, fredBody, *reading) *obstacle) func(Release, int, Response, *reading) *obstacle {
	return func(r Release, i int, response Response, into *reading) *obstacle {
		body, o := decodeFRED(r, i, response)
		switch {
		case o != nil:
			return o
		case i == 0:
			return fredValue(r, body, into)
		}
		return baseline(r, body, into)
	}
}

func decodeFRED(r Release, i int, response Response) (fredBody, *obstacle) {
	var body fredBody
	err := json.Unmarshal(response.Evidence.Content, &body)
	if response.HTTPStatus == 200 && body.Code != 0 {
		response.HTTPStatus = body.Code
	}
	noVintages := response.HTTPStatus == 400 && strings.Contains(body.Message, "No vintage dates exist")
	if noVintages && i == 0 {
		return body, because(NotPublished, "nothing has been released since %s", r.date(r.Template.Observation)).retiring(aYear)
	}
	if o := screen(response, body.Message); o != nil {
		// FRED says that a series does not exist both of an unknown one and of one without vintages.
		if noVintages || strings.Contains(body.Message, "series does not exist") {
			return body, o.retiring(aMonth)
		}
		return body, o
	}
	if err != nil || body.Observations == nil {
		return body, malformed("it is not a list of observations")
	}
	return body, nil
}

// fredVintages returns the figures for one date, by the day on which each came out.
func fredVintages(rows []fredRow, date string) (datedValues, *obstacle) {
	vintages := datedValues{}
	for _, row := range rows {
		o := checkDatedValue(row.Date, row.Value)
		if o == nil && row.Date == date {
			o = vintages.add(row.Since, row.Value)
		}
		if o != nil {
			return nil, o
		}
	}
	return vintages, nil
}

// fredFigure returns the figure that counts among a date's vintages, or "" if there is none.
func fredFigure(r Release, vintages datedValues) string {
	chosen := vintages.after("")
	if r.Template.followsRevisions() {
		chosen = cmp.Or(vintages.before(r.date(r.Template.Revisions.plus(1))), chosen)
	}
	if vintages[chosen] == noValue {
		return ""
	}
	return vintages[chosen]
}

func fredValue(r Release, body fredBody, into *reading) *obstacle {
	rows := body.Observations
	if body.Count > len(rows) {
		return malformed("it holds %d of %d observations", len(rows), body.Count)
	}
	date := r.date(r.Template.Observation)
	vintages, o := fredVintages(rows, date)
	if o != nil {
		return o
	}
	hasLater := slices.ContainsFunc(rows, func(row fredRow) bool { return row.Date > date })
	if len(vintages) == 0 && !hasLater && !r.Template.namesVintage() {
		return because(NotPublished, "there is no figure for %s yet", date).retiring(aYear)
	}
	into.value = fredFigure(r, vintages)
	if into.value == "" {
		return because(NoObservation, "there is no figure for %s", date)
	}
	published, _ := time.Parse(time.DateOnly, vintages.after("")) // It was checked when it was added.
	into.knownAt = record.Day(published.Date())
	return nil
}

// fredBaseline takes the last figure that is dated before the release, whenever it came out.
func fredBaseline(r Release, body fredBody, into *reading) *obstacle {
	listed := map[string]bool{}
	for _, row := range body.Observations {
		if row.Date < r.date(Offset{}) {
			listed[row.Date] = true
		}
	}
	dates := slices.Sorted(maps.Keys(listed))
	if body.Count > len(body.Observations) && len(dates) > 0 {
		dates = dates[1:] // The page may end among the vintages of its oldest date.
	}
	for _, date := range slices.Backward(dates) {
		vintages, o := fredVintages(body.Observations, date)
		if o != nil {
			return o
		}
		into.baseline = fredFigure(r, vintages)
		if into.baseline != "" {
			return nil
		}
	}
	return noFREDBaseline(r)
}

func noFREDBaseline(r Release) *obstacle {
	return because(Refused, "the series had no figure before the release on %v", r.Date).retiring(aMonth)
}
