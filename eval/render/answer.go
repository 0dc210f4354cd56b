package render

import (
	"fmt"
	"slices"
	"strings"
)

// answer puts into sentences who leads, on how much, whether reliably, and on what evidence.
func (c *content) answer() {
	const mostLeagues = 4
	var firsts []string
	for _, p := range c.Profiles {
		if p.Rank.Value == 1 && (p.League == 1 || c.IsSplit) {
			firsts = append(firsts, fmt.Sprintf("%s, with a mean loss of %s on %s in %s",
				shorten(p.Name(), 80), p.Digits.Figure(p.Mean), plural(p.N, "forecast"), plural(p.Clusters, "cluster")))
		}
	}
	shown := strings.Join(firsts[:min(len(firsts), mostLeagues)], "; ")
	switch {
	case c.Report.Counts.Candidates == 0:
		c.say("There are no forecasts.")
	case c.Report.Counts.Scored == 0:
		c.say("No forecast is scored, so nobody leads.")
	case len(firsts) == 0:
		c.say("Nobody has enough scored forecasts to be ranked.")
	case len(c.Profiles) == 1:
		c.say("The only one here is %s.", shown)
	case len(firsts) == 1:
		c.say("First, once the difficulty of the questions is allowed for, is %s.", shown)
	case len(firsts) > mostLeagues:
		c.say("There are %d in first place, tied or on different questions, among them %s.", len(firsts), shown)
	default:
		c.say("In first place, tied or on different questions, are %s.", shown)
	}
	switch counts := c.Report.Counts; {
	case counts.Scored == 0:
	case len(c.Comparisons) > 0 && c.IsSplit:
		c.say("Over all questions together: %s", c.Comparisons[0].Conclusion)
	case len(c.Comparisons) > 0:
		c.say("%s", c.Comparisons[0].Conclusion)
	case counts.Prospective == 0:
		c.say("No pair is tested here, and the evidence is historical.")
	default:
		c.say("No pair is tested here. Of %s, %d are prospective.", plural(counts.Scored, "scored forecast"), counts.Prospective)
	}
	c.Leagues = slices.ContainsFunc(c.Profiles, func(p *profile) bool { return p.League > 1 })
}

func (c *content) say(format string, args ...any) {
	c.Answer = append(c.Answer, fmt.Sprintf(format, args...))
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
