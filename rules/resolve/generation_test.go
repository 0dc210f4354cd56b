package resolve_test

import (
	"testing"
	"time"

	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store/record"
)

// ask gives a source's answer to a generation, so many days after the first of March.
func ask(g *resolve.Generation, days, code int, body string) resolve.Attempt {
	response := respond(g.Release, code, body)[0]
	response.Evidence.RetrievedAt = record.At(retrieved.AddDate(0, 0, days))
	a := g.Attempt(response)
	g.Attempts = append(g.Attempts, a)
	return a
}

// Retiring annuls a question for good, so one bad day at the source must not do it.
func TestAQuestionIsRetiredOnlyOnceItsSourceHasLongLackedIt(t *testing.T) {
	const never = -1
	for _, test := range []struct {
		source string
		code   int
		body   string
		after  int // days
	}{
		{"coingecko", 404, `{"error":"coin not found"}`, 30},
		{"coingecko", 401, `{"error":{"status":{"error_code":10012,"error_message":"too old"}}}`, 0},
		{"fred", 200, fredRows(), 365},
		{"fred", 400, `{"error_code":400,"error_message":"The api_key is not registered."}`, never},
		{"stooq", 200, "No data", 30},
		{"stooq", 0, "No data", never}, // It is a file that was saved by hand.
		{"stooq", 503, "", never},
	} {
		g := &resolve.Generation{Release: firstRelease(t, "source: "+test.source)}
		got := never
		for _, days := range []int{0, 29, 30, 364, 365, 1000} {
			if ask(g, days, test.code, test.body).Status == resolve.Retired {
				got = days
				break
			}
		}
		if got != test.after {
			t.Errorf("%s, %d %s: retired after %d days, want %d", test.source, test.code, test.body, got, test.after)
		}
	}
}

func TestAQuestionIsDueUntilItHasAnAnswerThatCannotChange(t *testing.T) {
	on := func(month time.Month, day int) time.Time { return time.Date(2031, month, day, 0, 0, 0, 0, time.UTC) }
	settled := func(status resolve.Status, at time.Time, changes ...string) *resolve.Generation {
		attempts := []resolve.Attempt{{Status: status, At: at}}
		release := firstRelease(t, changes...)
		release.Parser = release.Template.Source.Parser()
		return &resolve.Generation{Release: release, Attempts: attempts, Settled: attempts}
	}
	open := &resolve.Generation{Release: firstRelease(t)}
	const revised = "revisions: 3w" // They end with 27 January.
	for name, test := range map[string]struct {
		generation *resolve.Generation
		at         time.Time
		want       bool
	}{
		"before the resolution date":    {open, on(1, 12), false},
		"on the resolution date":        {open, on(1, 13), true},
		"answered":                      {settled(resolve.Resolved, on(1, 13)), on(1, 14), false},
		"on the last day of revisions":  {settled(resolve.Resolved, on(1, 13), revised), on(1, 27), true},
		"after revisions":               {settled(resolve.Resolved, on(1, 13), revised), on(1, 28), false},
		"retired":                       {settled(resolve.Retired, on(1, 13), revised), on(1, 14), false},
		"FRED, yet to look back":        {settled(resolve.Resolved, on(1, 28), revised, "source: fred"), on(6, 1), true},
		"FRED, once it has looked back": {settled(resolve.Resolved, on(1, 29), revised, "source: fred"), on(6, 1), false},
	} {
		if got := test.generation.Due(test.at); got != test.want {
			t.Errorf("%s: due is %v", name, got)
		}
	}
}
