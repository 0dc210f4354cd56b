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

func readAlphaVantage(r Release, _ int, response Response, into *reading) *setback {
	if s := screen(response, ""); s != nil {
		return s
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
	values := closes{}
	for _, date := range slices.Sorted(maps.Keys(body.Days)) {
		if s := values.add(date, body.Days[date].Close); s != nil {
			return s
		}
	}
	for _, row := range body.Data {
		if s := values.add(row.Date, row.Price); s != nil {
			return s
		}
	}
	return values.read(r, into)
}
