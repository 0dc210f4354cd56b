package resolve

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

func fredRequests(r Release) []string {
	t := r.Template
	request := func(q url.Values) string {
		q.Set("series_id", t.Series)
		q.Set("file_type", "json")
		return "/fred/series/observations?" + q.Encode()
	}
	// Later observations tell a date that has no figure from one that has none yet.
	date := r.date(t.Observation)
	q := url.Values{"observation_start": {date}, "observation_end": {r.date(t.Observation.plus(31))},
		"realtime_start": {date}, "realtime_end": {"9999-12-31"}}
	if t.Vintage != (Offset{}) {
		q.Set("realtime_start", r.date(t.Vintage))
		q.Set("realtime_end", r.date(t.Vintage))
	} else if t.Revisions == (Offset{}) {
		q.Set("output_type", "4")
	}
	if t.Above != AtRelease {
		return []string{request(q)}
	}
	eve := []string{r.date(Offset{Days: -1})}
	return []string{request(q), request(url.Values{"observation_end": eve, "realtime_start": eve, "realtime_end": eve,
		"sort_order": {"desc"}, "limit": {"10"}})}
}

type fredRow struct {
	Date  string `json:"date"`
	Value string `json:"value"`
	Since string `json:"realtime_start"`
}

func readFRED(r Release, i int, response Response, into *reading) *setback {
	var body struct {
		Message      string    `json:"error_message"`
		Code         int       `json:"error_code"`
		Count        int       `json:"count"`
		Observations []fredRow `json:"observations"`
	}
	err := json.Unmarshal(response.Evidence.Content, &body)
	if response.HTTPStatus == 200 && body.Code != 0 {
		response.HTTPStatus = body.Code
	}
	if response.HTTPStatus == 400 && i == 0 && strings.Contains(body.Message, "No vintage dates exist") {
		return because(NotPublished, "nothing has been released since %s", r.date(r.Template.Observation))
	}
	if s := screen(response, body.Message); s != nil {
		return s
	}
	switch {
	case err != nil || body.Observations == nil:
		return malformed("it is not a list of observations")
	case i == 1:
		return fredBaseline(r, body.Observations, into)
	case body.Count > len(body.Observations):
		return malformed("it holds %d of %d observations", len(body.Observations), body.Count)
	}
	return fredValue(r, body.Observations, into)
}

func fredValue(r Release, rows []fredRow, into *reading) *setback {
	t := r.Template
	date, later, vintages := r.date(t.Observation), false, closes{}
	for _, row := range rows {
		if s := (closes{}).add(row.Date, row.Value); s != nil {
			return s
		}
		if later = later || row.Date > date; row.Date == date {
			if s := vintages.add(row.Since, row.Value); s != nil {
				return s
			}
		}
	}
	first := vintages.after("")
	chosen := first
	if t.Revisions != (Offset{}) {
		chosen = cmp.Or(vintages.before(r.date(t.Revisions.plus(1))), first)
	}
	switch {
	case first == "" && !later && t.Vintage == Offset{}:
		return because(NotPublished, "there is no figure for %s yet", date)
	case chosen == "" || vintages[chosen] == noValue:
		return because(NoObservation, "there is no figure for %s", date)
	}
	known, _ := time.Parse(time.DateOnly, first) // add has checked it
	into.value, into.knownAt = vintages[chosen], record.Day(known.Date())
	return nil
}

func fredBaseline(r Release, rows []fredRow, into *reading) *setback {
	values := closes{}
	for _, row := range rows {
		if s := values.add(row.Date, row.Value); s != nil {
			return s
		}
	}
	if into.baseline = values[values.before(r.date(Offset{}))]; into.baseline == "" {
		return because(Refused, "the series had no figure before the release on %v", r.Date)
	}
	return nil
}
