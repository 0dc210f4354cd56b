package resolve_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store/record"
)

var retrieved = time.Date(2031, 3, 1, 6, 0, 0, 0, time.UTC)

func respond(r resolve.Release, code int, bodies ...string) (responses []resolve.Response) {
	base := "http://source.test"
	if code == 0 {
		base = "file:"
	}
	for i, body := range bodies {
		responses = append(responses, resolve.Response{HTTPStatus: code,
			Evidence: record.Evidence{Source: base + r.Requests()[i], Content: []byte(body), RetrievedAt: record.At(retrieved)}})
	}
	return responses
}

// fredRows takes each row as date, value and vintage.
func fredRows(rows ...string) string {
	for i, row := range rows {
		f := strings.Fields(row)
		rows[i] = fmt.Sprintf(`{"realtime_start":"2031-%s","realtime_end":"9999-12-31","date":"2031-%s","value":%q}`, f[2], f[0], f[1])
	}
	return fmt.Sprintf(`{"count":%d,"observations":[%s]}`, len(rows), strings.Join(rows, ","))
}

func coin(price string) string {
	return `{"id":"acme.us","market_data":{"current_price":{"usd":` + price + `}}}`
}

func equity(days string) string {
	return `{"Meta Data":{"2. Symbol":"ACME.US"},"Time Series (Daily)":{` + days + `}}`
}

const header = "Date,Open,High,Low,Close,Volume\n"

// Each asks about 2031-01-10, against 100.10 unless it says otherwise. A bar
// separates two bodies, and code 0 is a file.
var responseCases = []struct {
	template string
	code     int
	bodies   string
	want     string
}{
	{"source: fred", 200, fredRows("01-10 100.1000000000000000001 01-13"), "yes"},
	{"source: fred", 200, fredRows("01-10 100.1 01-13"), "no"},
	{"source: fred", 200, fredRows("01-10 99 01-13", "01-10 101 01-20"), "no"},
	{"source: fred;revisions: 3w", 200, fredRows("01-10 99 01-13", "01-10 101 01-20", "01-10 98 02-20"), "yes"},
	{"source: fred;revisions: 3w", 200, fredRows("01-10 101 02-20"), "yes"},
	{"source: fred;vintage: 6d", 200, fredRows("01-10 101 01-12"), "yes"},
	{"source: fred;vintage: 6d", 200, fredRows(), "no_observation"},
	{"source: fred;above: release", 200, fredRows("01-10 4.2 01-13") + "|" + fredRows("01-03 . 01-05", "01-02 4.1 01-05", "01-01 4.3 01-05"), "yes"},
	{"source: fred;above: release", 200, fredRows("01-10 4.2 01-13") + "|" + fredRows(), "refused"},
	{"source: fred", 200, fredRows(), "not_published"},
	{"source: fred", 200, fredRows("01-10 . 01-13"), "no_observation"},
	{"source: fred", 200, fredRows("01-13 7 01-14"), "no_observation"},
	{"source: fred", 200, fredRows("01-10 NaN 01-13"), "unavailable"},
	{"source: fred", 200, `{"count":5,"observations":[]}`, "unavailable"},
	{"source: fred", 200, `{}`, "unavailable"},
	{"source: fred", 200, `{"error_code":429,"error_message":"Too Many Requests"}`, "rate_limited"},
	{"source: fred", 400, `{"error_code":400,"error_message":"Bad Request. No vintage dates exist for the specified real-time period"}`, "not_published"},
	{"source: fred", 400, `{"error_code":400,"error_message":"Bad Request. The api_key is not registered."}`, "refused"},
	{"source: fred", 423, ``, "unavailable"},
	{"source: fred", 0, fredRows("01-10 101 01-13"), "refused"},

	{"source: coingecko", 200, coin("1.0011e2"), "yes"},
	{"source: coingecko;above: release", 200, coin("50000.25") + "|" + coin("50000.250"), "no"},
	{"source: coingecko", 200, `{"id":"acme.us"}`, "not_published"},
	{"source: coingecko", 200, coin("0"), "unavailable"},
	{"source: coingecko;series: other", 200, coin("101"), "unavailable"},
	{"source: coingecko", 200, `{"status":{"error_code":429,"error_message":"slow down"}}`, "rate_limited"},
	{"source: coingecko", 401, `{"error":{"status":{"error_code":10012,"error_message":"too old"}}}`, "refused HTTP 401: too old"},
	{"source: coingecko", 404, `{"error":"coin not found"}`, "refused HTTP 404: coin not found"},

	{"source: alphavantage", 200, equity(`"2031-01-10":{"1. open":"1","4. close":"100.1100"}`), "yes"},
	{"source: alphavantage;series: XAUUSD;above: release", 200,
		`{"nominal":"XAUUSD","data":[{"date":"2031-01-10","price":"3000.1"},{"date":"2031-01-06","price":"1"},{"date":"2031-01-03","price":"3000.2"}]}`, "no"},
	{"source: alphavantage", 200, equity(`"2031-01-09":{"4. close":"1"},"2031-01-13":{"4. close":"1"}`), "no_observation"},
	{"source: alphavantage", 200, equity(`"2031-02-20":{"4. close":"1"}`), "refused the data does not reach back"},
	{"source: alphavantage", 200, `{"Error Message":"Invalid API call."}`, "refused"},
	{"source: alphavantage", 200, `{"Information":"1 request per second; 25 requests per day; premium endpoints"}`, "rate_limited too many"},
	{"source: alphavantage", 200, `{"Information":"This is a premium endpoint"}`, "refused"},
	{"source: alphavantage", 200, `{"Note":"25 requests per day; see the premium plans"}`, "rate_limited the day's quota"},

	{"source: stooq", 200, header + "2031-01-10,1,1,1,101,5\n", "yes"},
	{"source: stooq", 200, "\ufeffData,Otwarcie,Zamkniecie\r\n2031-01-10,200,100\r\n", "no"},
	{"source: stooq", 200, header + "2031-01-09,1,1,1,101,5\n", "not_published"},
	{"source: stooq", 200, header + "2031-01-10,1,1,1,10", "unavailable unexpected response: line 2 has 5 fields"},
	{"source: stooq", 200, header + "2031-01-10,1,1,1,101,5\n2031-01-10,1,1,1,99,5\n", "unavailable"},
	{"source: stooq", 200, "No data", "refused"},
	{"source: stooq", 200, "Exceeded the daily hits limit", "rate_limited"},
	{"source: stooq", 200, "Get your apikey: ...", "refused"},
	{"source: stooq", 200, `<html><script src="/__verify"></script>`, "refused"},
	{"source: stooq", 200, "", "unavailable"},
	{"source: stooq", 0, header + "2031-01-10,1,1,1,101,5\n", "not_published the file ends"},
	{"source: stooq", 0, header + "2031-01-10,1,1,1,101,5\n,,,,,\n2031-01-13,1,1,1,1,5\n", "yes"},
	{"source: stooq", 0, "Date;Close\n2031-01-10;101,5\n", `unavailable unexpected response: "101,5", on 2031-01-10, is not a number`},
	{"source: stooq", 0, "Date\tClose\r2031-01-10\t101.5\r2031-01-13\t1\r", "yes"},
	{"source: stooq", 0, "Prices\n" + header, "unavailable unexpected response: line 1 is not a header"},
	{"source: stooq", 200, header, "unavailable unexpected response: it has no rows"},
	{"source: stooq;resolution: 3m", 200, header + "2031-01-10,1,1,1,101,5\n", "not_published the response is from before"},
}

func TestResponses(t *testing.T) {
	for _, c := range responseCases {
		r := firstRelease(t, strings.Split(c.template, ";")...)
		a := r.Attempt(respond(r, c.code, strings.Split(c.bodies, "|")...)...)
		got := string(a.Status) + " " + a.Detail
		if a.Answer != nil {
			got = map[bool]string{true: "yes", false: "no"}[*a.Answer]
		}
		if !strings.HasPrefix(got, c.want) || (c.want == "no") != (got == "no") {
			t.Errorf("%s, %d %s:\n got %s\nwant %s", c.template, c.code, c.bodies, got, c.want)
		}
	}
}

// Evidence is matched to its question by the request, so requests are part of the format.
func TestRequestsAreFrozen(t *testing.T) {
	const fred = "/fred/series/observations?file_type=json&"
	for template, want := range map[string][]string{
		"source: fred;above: release": {
			fred + "observation_end=2031-02-10&observation_start=2031-01-10&output_type=4&realtime_end=9999-12-31&realtime_start=2031-01-10&series_id=acme.us",
			fred + "limit=10&observation_end=2031-01-05&realtime_end=2031-01-05&realtime_start=2031-01-05&series_id=acme.us&sort_order=desc"},
		"source: fred;vintage: 6d":            {fred + "observation_end=2031-02-10&observation_start=2031-01-10&realtime_end=2031-01-12&realtime_start=2031-01-12&series_id=acme.us"},
		"source: coingecko":                   {"/coins/acme.us/history?date=10-01-2031&localization=false"},
		"source: alphavantage":                {"/query?datatype=json&function=TIME_SERIES_DAILY&outputsize=compact&symbol=acme.us"},
		"source: alphavantage;series: XAUUSD": {"/query?datatype=json&function=GOLD_SILVER_HISTORY&interval=daily&symbol=GOLD"},
		"series: ^spx":                        {"/q/d/l/?d1=20301223&d2=20310124&i=d&s=%5Espx"},
	} {
		if got := firstRelease(t, strings.Split(template, ";")...).Requests(); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", template, got, want)
		}
	}
}

func FuzzAttempt(f *testing.F) {
	var releases []resolve.Release
	for i, c := range responseCases {
		releases = append(releases, firstRelease(f, strings.Split(c.template, ";")...))
		first, second, _ := strings.Cut(c.bodies, "|")
		f.Add(uint8(i), c.code, first, second)
	}
	f.Fuzz(func(t *testing.T, i uint8, code int, first, second string) {
		r := releases[int(i)%len(releases)]
		a := r.Attempt(respond(r, code%600, []string{first, second}[:len(r.Requests())]...)...)
		if (a.Answer != nil) != (a.Status == resolve.Resolved) || (a.Answer != nil && code%600 != 200 && code%600 != 0) {
			t.Fatalf("an answer without a figure: %+v", a)
		}
		records, err := (&resolve.Generation{Release: r, Question: r.Question().ID()}).File(&a, record.ID{})
		if err != nil || slices.ContainsFunc(records, func(r record.Record) bool { return r.ID().IsZero() }) {
			t.Fatalf("the attempt cannot be logged: %+v (%v)", a, err)
		}
	})
}
