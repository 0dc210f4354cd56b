package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var flagInHelp = regexp.MustCompile(`^ {2,6}(?:-., )?--([a-z-]+)`)

// helpOf returns the titles in a command's help that have flags under them, in order, and those flags.
func helpOf(t *testing.T, command string) (titles []string, flags map[string][]string) {
	var out strings.Builder
	if code := run(t.Context(), append(strings.Fields(command), "--help"), nil, &out, &out); code != success {
		t.Fatalf("%s --help: %v\n%s", command, code, &out)
	}
	flags = map[string][]string{}
	for paragraph := range strings.SplitSeq(out.String(), "\n\n") {
		title, lines, _ := strings.Cut(paragraph, ":\n")
		for line := range strings.Lines(lines) {
			if match := flagInHelp.FindStringSubmatch(line); match != nil {
				flags[title] = append(flags[title], match[1])
			}
		}
		if flags[title] != nil {
			titles = append(titles, title)
		}
	}
	return titles, flags
}

func TestTheHelpShowsTheCommonFlagsFirst(t *testing.T) {
	titles, flags := helpOf(t, "evaluate")
	wantTitles := []string{"Flags", "Which forecasts to take", "Which forecasts can be scored",
		"Aggregates and weights", "Following a saved result or a plan", "Global Flags"}
	if !slices.Equal(titles, wantTitles) {
		t.Errorf("the titles are %q, want %q", titles, wantTitles)
	}
	wantCommon := []string{"rule", "lenient", "save", "name", "pick", "by", "table", "baseline", "help"}
	if !slices.Equal(flags["Flags"], wantCommon) {
		t.Errorf("the common flags are %q, want %q", flags["Flags"], wantCommon)
	}
}

func TestEveryHelpShowsEachFlagOnceInAShortList(t *testing.T) {
	const longestList = 16
	for pending := []*cobra.Command{new(app).root()}; len(pending) > 0; pending = pending[1:] {
		c := pending[0]
		pending = append(pending, c.Commands()...)
		command := strings.TrimPrefix(c.CommandPath(), "scorebook")
		titles, flags := helpOf(t, command)
		timesShown := map[string]int{}
		for _, title := range titles {
			if n := len(flags[title]); n > longestList {
				t.Errorf("%s has %d flags under %q: put some in a group", command, n, title)
			}
			for _, name := range flags[title] {
				timesShown[name]++
			}
		}
		c.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if !f.Hidden && timesShown[f.Name] != 1 {
				t.Errorf("%s shows --%s %d times", command, f.Name, timesShown[f.Name])
			}
		})
	}
}
