//go:build !js

package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// maxTagColumns bounds the names of tags, each of which is a column.
const maxTagColumns = 5000

// An outputRow is a row with its weight under the pick.
type outputRow struct {
	eval.Row
	weight float64
}

var noOutcome record.Outcome

func (r *outputRow) outcome() *record.Outcome {
	if r.Outcome == nil {
		return &noOutcome
	}
	return r.Outcome
}

// A columnType says how the formats spell a column.
type columnType int

const (
	textType     columnType = iota
	codeType                // text that no user chose the start of, such as JSON
	timeTextType            // the first release's times, which stay text in Parquet
	timestampType
	integerType
	numberType
	booleanType
)

// A cell is a value of any type of column. The zero value is a missing one.
type cell struct {
	text    string
	time    record.Time
	number  float64 // a boolean is 0 or 1
	present bool    // whether there is a number
}

type column struct {
	name string
	columnType
	of func(*outputRow) cell
}

func textColumn(name string, t columnType, of func(*outputRow) string) column {
	return column{name, t, func(r *outputRow) cell { return cell{text: of(r)} }}
}

func timeColumn(name string, t columnType, of func(*outputRow) record.Time) column {
	return column{name, t, func(r *outputRow) cell { return cell{time: of(r)} }}
}

func booleanColumn(name string, of func(*outputRow) bool) column {
	return column{name, booleanType, func(r *outputRow) cell {
		if of(r) {
			return number(1)
		}
		return number(0)
	}}
}

func number(x float64) cell { return cell{number: x, present: true} }

func numberIf(present bool, x float64) cell { return cell{number: x, present: present} }

// numberIn returns the number in an output or an answer, if it is an N.
func numberIn[N ~float64](value any) cell {
	n, isN := value.(N)
	return numberIf(isN, float64(n))
}

// jsonUnless returns an output or an answer as JSON, unless it is absent or an N.
func jsonUnless[N ~float64](value any) string {
	if _, isN := value.(N); isN || value == nil {
		return ""
	}
	text, _ := json.Marshal(value) // Outputs and answers were validated.
	return string(text)
}

func typeOf(output record.Output) string {
	if form := rules.FormOf(output); form != "" || output == nil {
		return string(form)
	}
	return strings.ToLower(reflect.TypeOf(output).Name())
}

func joinIDs(ids []record.ID) string {
	var texts []string
	for _, id := range ids {
		texts = append(texts, id.String())
	}
	return strings.Join(texts, " ")
}

// releasedColumns keep their places for programs that go by them.
var releasedColumns = []column{
	{"position", integerType, func(r *outputRow) cell { return number(float64(r.Position)) }},
	textColumn("id", codeType, idOf),
	textColumn("question", textType, func(r *outputRow) string { return r.Question.Key }),
	textColumn("cluster", textType, func(r *outputRow) string { return r.Question.Cluster }),
	textColumn("category", textType, func(r *outputRow) string { return r.Tag("category") }),
	textColumn("forecaster", textType, func(r *outputRow) string { return r.Forecast.Forecaster }),
	textColumn("family", textType, func(r *outputRow) string { return r.Family() }),
	textColumn("run", textType, func(r *outputRow) string { return r.Forecast.Run }),
	textColumn("sample", textType, func(r *outputRow) string { return r.Forecast.Sample }),
	timeColumn("issued_at", timeTextType, func(r *outputRow) record.Time { return r.Forecast.IssuedAt }),
	timeColumn("known_at", timeTextType, func(r *outputRow) record.Time { return r.outcome().KnownAt }),
	{"probability", numberType, func(r *outputRow) cell { return numberIn[record.Probability](r.Forecast.Output) }},
	textColumn("output", codeType, func(r *outputRow) string { return jsonUnless[record.Probability](r.Forecast.Output) }),
	{"outcome", numberType, func(r *outputRow) cell { return numberIn[record.Number](r.outcome().Answer) }},
	textColumn("answer", codeType, func(r *outputRow) string { return jsonUnless[record.Number](r.outcome().Answer) }),
	textColumn("status", codeType, func(r *outputRow) string { return r.Status.String() }),
	textColumn("reasons", codeType, func(r *outputRow) string { return r.Reasons.String() }),
	textColumn("waived", codeType, func(r *outputRow) string { return r.Waived.String() }),
	textColumn("detail", codeType, explainAll),
	{"loss", numberType, func(r *outputRow) cell { return numberIf(r.Status == rules.Scored, r.Loss) }},
	booleanColumn("prospective", func(r *outputRow) bool { return r.Prospective }),
	booleanColumn("fallback", func(r *outputRow) bool { return r.Forecast.Fallback }),
	{"cost", numberType, func(r *outputRow) cell { return numberAt(r.Forecast.Cost) }},
	{"latency_ms", numberType, latencyOf},
}

var laterColumns = []column{
	booleanColumn("picked", func(r *outputRow) bool { return r.weight > 0 }),
	{"pick_weight", numberType, func(r *outputRow) cell { return number(r.weight) }},
	booleanColumn("witnessed", func(r *outputRow) bool { return r.Witnessed }),
	textColumn("forecaster_type", codeType, func(r *outputRow) string { return string(r.Forecast.ForecasterType) }),
	textColumn("condition", textType, func(r *outputRow) string { return r.Forecast.Condition }),
	textColumn("output_type", codeType, func(r *outputRow) string { return typeOf(r.Forecast.Output) }),
	{"point", numberType, func(r *outputRow) cell { return pointOf(r.Forecast.Output) }},
	{"lower", numberType, func(r *outputRow) cell { return endOf(r, func(i record.Interval) float64 { return i.Lower }) }},
	{"upper", numberType, func(r *outputRow) cell { return endOf(r, func(i record.Interval) float64 { return i.Upper }) }},
	textColumn("narrative", textType, narrativeOf),
	textColumn("error", textType, errorOf),
	{"raw_probability", numberType, func(r *outputRow) cell { return numberIn[record.Probability](r.Forecast.Raw) }},
	textColumn("raw_output", codeType, func(r *outputRow) string { return jsonUnless[record.Probability](r.Forecast.Raw) }),
	textColumn("raw_output_type", codeType, func(r *outputRow) string { return typeOf(r.Forecast.Raw) }),
	textColumn("evidence", codeType, func(r *outputRow) string { return joinIDs(r.Forecast.Evidence) }),
	textColumn("outcome_evidence", codeType, func(r *outputRow) string { return joinIDs(r.outcome().Evidence) }),
	textColumn("meaning", codeType, func(r *outputRow) string { return r.Forecast.Question.String() }),
	textColumn("question_type", codeType, func(r *outputRow) string { return r.Question.Type.String() }),
	textColumn("labels", codeType, func(r *outputRow) string { return listOf(r.Question.Labels) }),
	textColumn("text", textType, func(r *outputRow) string { return r.Question.Text }),
	textColumn("resolution_rule", textType, func(r *outputRow) string { return r.Question.ResolutionRule }),
	textColumn("resolution_source", textType, func(r *outputRow) string { return r.Question.ResolutionSource }),
	textColumn("order", codeType, func(r *outputRow) string { return listOf(r.Question.Order) }),
	{"level", numberType, levelOf},
	{"weight", numberType, func(r *outputRow) cell { return numberAt(r.Question.Weight) }},
	{"members", numberType, func(r *outputRow) cell { return numberIf(r.Members > 0, float64(r.Members)) }},
}

var timestampColumns = []column{
	timeColumn("cutoff", timestampType, func(r *outputRow) record.Time { return r.Forecast.Cutoff }),
	timeColumn("period_start", timestampType, func(r *outputRow) record.Time { return r.Question.PeriodStart }),
	timeColumn("period_end", timestampType, func(r *outputRow) record.Time { return r.Question.PeriodEnd }),
	timeColumn("deadline", timestampType, func(r *outputRow) record.Time { return r.Question.Deadline }),
	timeColumn("grading_deadline", timestampType, func(r *outputRow) record.Time { return r.Question.GradingDeadline }),
	timeColumn("opens_at", timestampType, func(r *outputRow) record.Time { return r.Question.OpensAt }),
	timeColumn("spot_at", timestampType, func(r *outputRow) record.Time { return r.Question.SpotAt }),
	timeColumn("expires_at", timestampType, func(r *outputRow) record.Time { return r.Forecast.ExpiresAt }),
	timeColumn("closed_at", timestampType, func(r *outputRow) record.Time { return r.outcome().ClosedAt }),
}

var dateOnlyColumn = textColumn("date_only", codeType, func(r *outputRow) string {
	var names []string
	for _, c := range timestampColumns {
		if c.of(r).time.IsDay() {
			names = append(names, c.name)
		}
	}
	return strings.Join(names, " ")
})

func explainAll(r *outputRow) string {
	var details []string
	for _, reason := range r.Reasons.List() {
		details = append(details, r.Explain(reason))
	}
	return strings.Join(details, "; ")
}

func idOf(r *outputRow) string {
	if r.ID.IsZero() {
		return ""
	}
	return r.ID.String()
}

func numberAt(x *float64) cell {
	if x == nil {
		return cell{}
	}
	return number(*x)
}

func pointOf(output record.Output) cell {
	return cmp.Or(numberIn[record.Point](output), numberIn[record.Mean](output), numberIn[record.Median](output))
}

func levelOf(r *outputRow) cell {
	interval, hasLevel := r.Forecast.Output.(record.CentralInterval)
	return numberIf(hasLevel, interval.Level)
}

// componentColumn holds one of the rule's components, for each scored row.
func componentColumn(c rules.Component) column {
	return column{"component." + c.Name, numberType, func(r *outputRow) cell {
		if r.Status != rules.Scored {
			return cell{}
		}
		x := c.Of(*r.Question, r.Forecast.Output, r.Outcome.Answer)
		return numberIf(!math.IsNaN(x), x)
	}}
}

func latencyOf(r *outputRow) cell {
	if r.Forecast.Latency == nil {
		return cell{}
	}
	return number(float64(*r.Forecast.Latency) / float64(time.Millisecond))
}

func endOf(r *outputRow, end func(record.Interval) float64) cell {
	if central, hasLevel := r.Forecast.Output.(record.CentralInterval); hasLevel {
		return number(end(record.Interval{Lower: central.Lower, Upper: central.Upper}))
	}
	interval, isInterval := r.Forecast.Output.(record.Interval)
	return numberIf(isInterval, end(interval))
}

func narrativeOf(r *outputRow) string {
	narrative, _ := r.Forecast.Output.(record.Narrative)
	return string(narrative)
}

func errorOf(r *outputRow) string {
	abstention, _ := r.Forecast.Output.(record.Abstention)
	failure, _ := r.Forecast.Output.(record.Failure)
	return string(abstention) + string(failure)
}

func listOf(labels []string) string {
	if len(labels) == 0 {
		return ""
	}
	text, _ := json.Marshal(labels) // Strings always have a JSON form.
	return string(text)
}

// columnsOf returns a report's columns: those that all have, and then its rule's components and its tags.
func columnsOf(report *eval.Report) ([]column, error) {
	ofForecasts, ofQuestions := record.Tags{}, record.Tags{}
	for row := range report.Rows() {
		maps.Copy(ofForecasts, row.Forecast.Tags)
		maps.Copy(ofQuestions, row.Question.Tags)
		if len(ofForecasts)+len(ofQuestions) > maxTagColumns {
			return nil, fmt.Errorf("the rows have over %d names of tags, each of which would be a column: narrow the cohort", maxTagColumns)
		}
	}
	columns := slices.Concat(releasedColumns, laterColumns, timestampColumns, []column{dateOnlyColumn})
	for _, c := range report.Judged.Rule.Components {
		columns = append(columns, componentColumn(c))
	}
	for _, name := range slices.Sorted(maps.Keys(ofForecasts)) {
		columns = append(columns, textColumn("tag."+name, textType, func(r *outputRow) string { return r.Forecast.Tags[name] }))
	}
	for _, name := range slices.Sorted(maps.Keys(ofQuestions)) {
		columns = append(columns, textColumn("question_tag."+name, textType, func(r *outputRow) string { return r.Question.Tags[name] }))
	}
	return columns, nil
}
