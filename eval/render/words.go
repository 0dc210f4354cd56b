package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store/record"
)

// shorten makes a text fit, and drops what XML cannot hold. It cuts the middle
// out, since long names and keys often differ only at the end.
func shorten(text string, length int) string {
	runes := []rune(words.OneLine(text))
	if len(runes) <= length {
		return string(runes)
	}
	head := 2 * length / 3
	return string(runes[:head]) + "…" + string(runes[len(runes)-(length-head-1):])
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

// effectText says what a correction did.
func effectText(score string, e *eval.Effect) string {
	if e.Ignored {
		return "none: it was made with hindsight, so the earlier version stands"
	}
	var parts []string
	if n := float64(e.Rescored); n > 0 {
		parts = append(parts, fmt.Sprintf("%s rescored, from a mean %s of %s to %s",
			words.Plural(e.Rescored, "forecast"), score, figureText(eval.FigureOf(e.Before/n)), figureText(eval.FigureOf(e.After/n))))
	}
	if e.Lost > 0 {
		parts = append(parts, words.Plural(e.Lost, "forecast")+" no longer scored")
	}
	if e.Gained > 0 {
		parts = append(parts, words.Plural(e.Gained, "forecast")+" newly scored")
	}
	return cmp.Or(strings.Join(parts, "; "), "no score changed")
}

// withoutTarget takes a target out of a group's name, such as "steady / cases".
func withoutTarget(name, target string) string {
	if target == "" {
		return name
	}
	return strings.Replace(name, " / "+target, "", 1)
}

// splitName names the questions that have some values of some tags, such as "horizon 1, location US". A target needs only its value.
func splitName(values map[string]string, tags []string) string {
	var parts []string
	for _, tag := range tags {
		switch value := values[tag]; {
		case value == "":
		case tag == rowset.TargetTag:
			parts = append(parts, shorten(value, 80))
		default:
			parts = append(parts, shorten(tag+" "+value, 80))
		}
	}
	return strings.Join(parts, ", ")
}
