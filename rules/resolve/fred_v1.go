package resolve

import "net/url"

// The parser fred-v1 stays for the questions that were generated with it. It
// compares with the last figure that had been published by the eve of the
// release, which for a series that lags is older than the one its question names.

func fredV1Requests(r Release) []string {
	requests := []string{fredObservationRequest(r)}
	if r.Template.Above == AtRelease {
		eve := r.date(Offset{Days: -1})
		requests = append(requests, fredRequest(r, url.Values{
			"observation_end": {eve},
			"realtime_start":  {eve},
			"realtime_end":    {eve},
			"sort_order":      {"desc"},
			"limit":           {"10"},
		}))
	}
	return requests
}

func fredV1Baseline(r Release, body fredBody, into *reading) *obstacle {
	values := datedValues{}
	for _, row := range body.Observations {
		if o := values.add(row.Date, row.Value); o != nil {
			return o
		}
	}
	into.baseline = values[values.before(r.date(Offset{}))]
	if into.baseline == "" {
		return noFREDBaseline(r)
	}
	return nil
}
