package main

import (
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval/benchmark"
)

func TestYear(t *testing.T) {
	info, _ := debug.ReadBuildInfo()
	if testing.Short() || (info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})) {
		t.Skip("it computes 730 rankings, which takes minutes with the race detector")
	}
	var out strings.Builder
	if err := run(t.Context(), &out, nil); err != nil {
		t.Fatal(err)
	}
	// The dates follow from the events in world.go.
	for _, want := range []string{
		`2031-05-12  coingecko is unavailable \(HTTP 503\), so coin/2031-05-08 waits`,
		`2031-05-16  coingecko is back, and coin/2031-05-08 is resolved`,
		`2031-09-22  claims/2031-09-10 is corrected: fred revised its figure from 230 to 171`,
		`2031-03-31  awarded  "" to "elite" at percentile 99 \(percentile_reached\)`, // the 25th question resolves
		`2031-(08|09)-\d\d  revoked .* \(percentile_fell\)`,
		`The ranking of 2031-09-20 is as it was before the revision: true`,
		`verify: 0 problems`,
		`reproduce: 365 of 365 rankings match`,
	} {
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
