package metaculus

import (
	"cmp"
	"errors"
	"math"
	"strings"

	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/record"
)

// A question is what its forecasts and its outcome need to know of one.
type question struct {
	key, kind    string
	options      []string  // in the order of a forecast's list
	edges        []float64 // of a continuous question's buckets; a date is in Unix seconds
	buckets      []int     // in which the answer to a date question may be
	botsArePeers bool
}

func (m *reader) describeQuestion(r row) error {
	asked := &question{key: strings.Clone(r.Text("Question ID")), kind: r.Text("Question Type"), botsArePeers: r.Truth("Include Bots in Aggregates")}
	q := record.Question{
		Key:              asked.key,
		Text:             r.Text("Question Title"),
		ResolutionRule:   "As Metaculus resolves it, by the criteria on the question's page.",
		ResolutionSource: r.Text("Question URL"),
		OpensAt:          r.Time("Open Time"),
		SpotAt:           r.Time("CP Reveal Time"),
		Deadline:         r.Time("Scheduled Close Time"),
		Tags:             record.Tags{"type": asked.kind},
	}
	q.PeriodStart, q.PeriodEnd = q.OpensAt, q.Deadline
	if label := r.Text("Label"); label != "" && !strings.Contains(q.Text, label) {
		q.Text += " (" + label + ")"
	}
	if post := r.Text("Post ID"); post != "" {
		q.Cluster = "post " + post
	}
	if project := r.Text("Default Project"); project != "" {
		q.Tags["project"] = project
	}
	q.Weight = r.Number("Question Weight")
	asked.readAnswers(r, &q)
	if r.Err != nil {
		m.asked[asked.key] = nil
		return nil
	}
	m.asked[asked.key] = asked
	_, err := m.job.Sink.Declare(q, r.At)
	return err
}

// readAnswers reads which answers the question can have.
func (asked *question) readAnswers(r row, q *record.Question) {
	switch asked.kind {
	case "binary":
	case "multiple_choice":
		header := "MC Options (All)"
		if !r.Has(header) {
			header = "MC Options"
		}
		if asked.options = r.list(header); len(asked.options) == 0 {
			r.Fail(header, errors.New("a multiple-choice question needs options"))
			return
		}
		q.Type, q.Labels = record.Categorical, asked.options
		q.Tags[imported.CatchAllTag] = asked.options[len(asked.options)-1]
	case "numeric", "discrete", "date":
		q.Type = record.Numeric
		for _, edge := range r.list("Continuous Range") {
			asked.edges = append(asked.edges, asked.readNumber(r, "Continuous Range", edge))
		}
		if asked.kind == "date" {
			asked.placeDates(r)
		}
		var open []string
		for _, bound := range []string{"Lower", "Upper"} {
			if r.Truth("Open " + bound + " Bound") {
				open = append(open, strings.ToLower(bound))
			}
		}
		if open != nil {
			q.Tags[imported.OpenBoundsTag] = strings.Join(open, " ")
		}
	default:
		r.Fail("Question Type", errors.New("it is not binary, multiple_choice, numeric, discrete or date"))
	}
}

func (asked *question) readNumber(r row, header, s string) float64 {
	if x, err := cell.Fraction(s, false); err == nil || asked.kind != "date" {
		r.Fail(header, err)
		return x
	}
	t, err := format.Scalar(s).Time(header, r.At)
	r.Err = cmp.Or(r.Err, err)
	return float64(t.Earliest().UnixMicro()) / 1e6
}

func (m *reader) deliverOutcome(r row) error {
	m.job.Report.Rows++
	asked := m.asked[r.Text("Question ID")]
	if asked == nil {
		return nil
	}
	q := m.job.Sink.Named(asked.key)
	said := reconcile.Outcome{Answer: asked.readResolution(r, q), KnownAt: r.Time("Resolution Known Time"), At: r.At}
	if said.Answer == nil {
		q.LeaveBlank()
		return nil
	}
	if winners, isLabels := said.Answer.(record.Labels); isLabels && q.Labels().Unknown(winners) != nil {
		m.job.Report.Warnf("%s: question %.80q resolved as %.80q, which is none of its options, %.300q: its forecasts cannot be scored",
			r.At.File, asked.key, winners[0], asked.options)
	}
	closed, scheduled := r.Time("Actual Close Time"), r.Time("Scheduled Close Time")
	if !closed.IsZero() && closed.Compare(scheduled) < 0 && (said.KnownAt.IsZero() || closed.Compare(said.KnownAt) < 0) {
		said.ClosedAt = closed
	}
	return q.Answer(said)
}

func (asked *question) readResolution(r row, q *reconcile.Question) record.Answer {
	const header = "Resolution"
	s := r.Text(header)
	switch {
	case s == "":
		return nil
	case s == string(record.Annulled) || s == string(record.Ambiguous):
		return record.Void(s)
	case asked.options != nil:
		return q.Winners([]string{s})
	case asked.kind == "binary":
		answer, isBinary := format.BinaryAnswer(s)
		if !isBinary {
			r.Fail(header, errors.New("it is not yes, no, annulled or ambiguous"))
		}
		return answer
	case s != "above_upper_bound" && s != "below_lower_bound":
		return asked.answerAt(asked.readNumber(r, header, s))
	case asked.edges == nil:
		return nil
	case s == "above_upper_bound":
		return record.Range{Above: asked.edges[len(asked.edges)-1], AtMost: math.Inf(1)}
	}
	return record.Range{Above: math.Inf(-1), AtMost: asked.edges[0]}
}
