package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/formula"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
)

// labelsFromOdds returns the settings that read a header of decimal odds for each label. The
// inverses of real odds add up to over 1, by the bookmaker's margin, so each is divided by their sum.
func labelsFromOdds(headers map[string]string) []option.Setting {
	labels := option.Labels.Each(headers)
	inverses := make([]string, len(labels))
	for i, s := range labels {
		inverses[i] = "1/" + formula.Name(s.Value)
	}
	for i := range labels {
		labels[i].Value = fmt.Sprintf("%s/(%s)", inverses[i], strings.Join(inverses, "+"))
	}
	return labels
}

// odds finds a column of winners whose words end some headers of odds, as H, D and A do B365H, B365D and B365A.
func (g guesser) odds() guess {
	for _, winner := range slices.Concat(g.outcome.cells, g.spare) {
		words := g.fewWords(winner)
		if len(words) < 2 {
			continue
		}
		for _, i := range g.spare {
			prefix, endsInWord := strings.CutSuffix(g.view.Header[i], words[0])
			if !endsInWord {
				continue
			}
			if headers := g.oddsHeaders(prefix, words); headers != nil {
				name := g.view.Name(winner)
				condition := fmt.Sprintf("%q names the winner, and the headers such as %q hold decimal odds", name, g.view.Header[i])
				return likely(condition, append(labelsFromOdds(headers), option.Columns.For("outcome", name))...)
			}
		}
	}
	return guess{}
}

// fewWords returns a column's different values, or nil if they are numbers or are many.
func (g guesser) fewWords(column int) (words []string) {
	const most = 10
	if g.profile(column).count > 0 {
		return nil
	}
	for _, cells := range g.sample() {
		if s := cells[column]; !cell.Missing(s) && !slices.Contains(words, s) {
			words = append(words, s)
		}
		if len(words) > most {
			return nil
		}
	}
	return words
}

// oddsHeaders returns for each word the header that is the prefix and that word, or nil unless all of those hold odds.
func (g guesser) oddsHeaders(prefix string, words []string) map[string]string {
	headers := map[string]string{}
	for _, word := range words {
		i := slices.Index(g.view.Header, prefix+word)
		if i < 0 || !g.profile(i).fitsOdds() {
			return nil
		}
		headers[word] = prefix + word
	}
	return headers
}
