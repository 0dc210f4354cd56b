package main

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval/benchmark"
)

var wholeYear = flag.Bool("year", false, "simulate the whole year, and not only its first 100 days")

func TestYear(t *testing.T) {
	// The dates follow from the events in world.go.
	wanted := []string{
		`2031-02-10  coingecko is unavailable \(HTTP 503\), so coin/2031-02-06 waits`,
		`2031-02-14  coingecko is back, and coin/2031-02-06 is resolved`,
		`2031-03-31  awarded  "" to "elite" at percentile 99 \(percentile_reached\)`, // The 25th question resolves.
		`2031-04-07  claims/2031-03-26 is corrected: fred revised its figure from \d+ to \d+`,
		`The ranking of 2031-04-05 is as it was before the revision: true`,
		`verify: 0 problems`,
	}
	days := 100
	if *wholeYear {
		days = 366
		wanted = append(wanted, `2031-(08|09)-\d\d  revoked .* \(percentile_fell\)`)
	}
	questions := (days+6)/7 + (days+5)/7 // They come on the first two days of each week.
	wanted = append(wanted, fmt.Sprintf("receipts: %d of %[1]d are signed", entrantCount*questions))
	wanted = append(wanted, fmt.Sprintf("reproduce: %d of %[1]d rankings match", days-1))

	var out strings.Builder
	if err := run(t.Context(), &out, days, nil); err != nil {
		t.Fatal(err)
	}
	for _, want := range wanted {
		if !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("the output lacks %s:\n%s", want, &out)
		}
	}
}

func TestExampleTemplates(t *testing.T) {
	if templates, err := benchmark.ReadTemplates("templates"); err != nil || len(templates) != 6 {
		t.Errorf("read %d templates, want 6: %v", len(templates), err)
	}
}
