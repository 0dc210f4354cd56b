package render

import (
	"fmt"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// shorten makes a text fit, and drops what XML cannot hold. It cuts the middle
// out, since long names and keys often differ only at the end.
func shorten(text string, length int) string {
	runes := []rune(oneLine(text))
	if len(runes) <= length {
		return string(runes)
	}
	head := 2 * length / 3
	return string(runes[:head]) + "…" + string(runes[len(runes)-(length-head-1):])
}

// outputText says what a scored row forecast.
func outputText(row eval.Row) string {
	switch output := row.Forecast.Output.(type) {
	case record.Probability:
		return fmt.Sprintf("%.3g%% yes", 100*output)
	case record.Distribution:
		winners, _ := row.Outcome.Answer.(record.Labels)
		return fmt.Sprintf("%.3g%% %s", 100*output[winners[0]], winners[0])
	case record.Quantiles, record.Draws:
		b := bandOf(table.QuantilesOf(output))
		return fmt.Sprintf("%.5g (%.5g to %.5g)", b.middle, b.outer[0], b.outer[1])
	case record.CentralInterval:
		return fmt.Sprintf("%.5g to %.5g", output.Lower, output.Upper)
	case record.CDF:
		return "a CDF"
	}
	return fmt.Sprintf("%.5v", row.Forecast.Output)
}

func answerText(q *record.Question, answer record.Answer) string {
	labels, areLabels := answer.(record.Labels)
	switch {
	case areLabels:
		return strings.Join(labels, ", ")
	case q.Type == record.Binary && answer == record.Yes:
		return "yes"
	case q.Type == record.Binary && answer == record.No:
		return "no"
	}
	return fmt.Sprint(answer)
}
