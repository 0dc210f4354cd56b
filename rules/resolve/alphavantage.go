package resolve

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
)

var metals = map[string]string{"XAUUSD": "GOLD", "XAGUSD": "SILVER"}

func alphaVantageRequests(r Release) []string {
	q := url.Values{"function": {"TIME_SERIES_DAILY"}, "symbol": {r.Template.Series}, "outputsize": {"compact"}}
	if metal, ok := metals[r.Template.Series]; ok {
		q = url.Values{"function": {"GOLD_SILVER_HISTORY"}, "symbol": {metal}, "interval": {"daily"}}
	}
	q.Set("datatype", "json")
	return []string{"/query?" + q.Encode()}
}

func readAlphaVantage(r Release, _ int, response Response, into *reading) *obstacle {
	if o := screen(response, ""); o != nil {
		return o
	}
	var body struct {
		Error       string `json:"Error Message"`
		Information string `json:"Information"`
		Note        string `json:"Note"`
		Meta        struct {
			Symbol string `json:"2. Symbol"`
		} `json:"Meta Data"`
		Days map[string]struct {
			Close string `json:"4. close"`
		} `json:"Time Series (Daily)"`
		Nominal string                         `json:"nominal"`
		Data    []struct{ Date, Price string } `json:"data"`
	}
	err := json.Unmarshal(response.Evidence.Content, &body)
	// The order matters: the message about bursts also names the quota and the premium plans.
	switch notice := body.Information + body.Note; {
	case strings.HasPrefix(body.Error, "Invalid API call"): // This is its answer to an unknown symbol.
		return because(Refused, "%.200s", body.Error).retiring(aMonth)
	case body.Error != "":
		return because(Refused, "%.200s", body.Error)
	case strings.Contains(notice, "per second"):
		return because(RateLimited, "too many requests in a second")
	case strings.Contains(notice, "premium feature") || strings.Contains(notice, "premium endpoint"):
		return because(Refused, "the request needs a premium plan")
	case strings.Contains(notice, "per day"):
		return quotaSpent()
	case notice != "":
		return because(Unavailable, "%.200s", notice)
	case err != nil || !strings.EqualFold(cmp.Or(body.Meta.Symbol, body.Nominal), r.Template.Series):
		return malformed("it is not the daily prices of %s", r.Template.Series)
	}
	values := datedValues{}
	for _, date := range slices.Sorted(maps.Keys(body.Days)) {
		if o := values.add(date, body.Days[date].Close); o != nil {
			return o
		}
	}
	for _, row := range body.Data {
		if o := values.add(row.Date, row.Price); o != nil {
			return o
		}
	}
	// The list holds the last 100 days, so a day that has left it never comes back.
	return values.readDaily(r, into, atOnce)
}
