package table

import (
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// A column is the name of one of a table's columns, such as "probability", or
// of a tag, such as "tag.region". doc/files.md lists them.
type column string

// A field is a column's place in a row. Nothing depends on their order.
type field int

const (
	colQuestion field = iota
	colOutcome
	colKnownAt
	colText
	colRule
	colSource
	colCluster
	colCategory
	colDeadline
	colGrading
	colPeriodStart
	colPeriodEnd
	colOpensAt
	colWeight
	colOrder
	colLabel
	colQuantileLevel
	colDraw
	colThreshold
	colValue
	colLevel
	colPoint
	colLower
	colUpper
	colProbability
	colNarrative
	colStatus
	colError
	colForecaster
	colFamily
	colType
	colRun
	colSample
	colCondition
	colIssued
	colCutoff
	colExpiresAt
	colCost
	colLatency
	colFallback

	fieldCount
)

// A trait says what a column belongs to, and how it is read. They combine as a set.
type trait uint

const (
	ofOutcome trait = 1 << iota
	ofQuestion
	ofOutput
	ofForecast // other than its output
	ofSeries   // it tells apart the rows of one forecast in a long table

	isTime
	isNumber
	isEstimate // it may make its question numeric
	isName     // it tells questions or forecasts apart
	// A column that the first release ignored is read only if it is mapped,
	// or the same file would no longer give the same records.
	onlyIfMapped
)

var columns = [fieldCount]struct {
	traits trait
	names  []string // its own, then its synonyms
}{
	colQuestion:      {isName, []string{"question", "question_id", "question_key", "qid", "task_id"}},
	colOutcome:       {ofOutcome, []string{"outcome", "observed", "resolution", "y", "actual", "resolved_to", "y_true"}},
	colKnownAt:       {ofOutcome | isTime, []string{"known_at", "resolved_at"}},
	colText:          {ofQuestion, []string{"text", "question_text"}},
	colRule:          {ofQuestion, []string{"resolution_rule", "resolution_criteria"}},
	colSource:        {ofQuestion | onlyIfMapped, []string{"resolution_source"}},
	colCluster:       {ofQuestion | isName, []string{"cluster"}},
	colCategory:      {ofQuestion, []string{"category"}},
	colDeadline:      {ofQuestion | isTime, []string{"deadline", "forecast_deadline"}},
	colGrading:       {ofQuestion | isTime, []string{"grading_deadline"}},
	colPeriodStart:   {ofQuestion | isTime, []string{"period_start"}},
	colPeriodEnd:     {ofQuestion | isTime, []string{"period_end"}},
	colOpensAt:       {ofQuestion | isTime | onlyIfMapped, []string{"opens_at"}},
	colWeight:        {ofQuestion | isNumber | onlyIfMapped, []string{"weight"}},
	colOrder:         {ofQuestion | onlyIfMapped, []string{"order"}},
	colQuantileLevel: {ofSeries | onlyIfMapped, []string{"quantile_level"}},
	colDraw:          {ofSeries | onlyIfMapped, []string{"draw"}},
	colThreshold:     {ofSeries | isNumber | onlyIfMapped, []string{"threshold"}},
	colValue:         {ofOutput | isNumber | isEstimate | onlyIfMapped, []string{"value"}},
	colLevel:         {ofOutput | isNumber | onlyIfMapped, []string{"level"}},
	colExpiresAt:     {ofForecast | isTime | onlyIfMapped, []string{"expires_at"}},
	colLabel:         {isName, []string{"label", "predicted_label"}},
	colPoint:         {ofOutput | isNumber | isEstimate, []string{"point"}},
	colLower:         {ofOutput | isNumber | isEstimate, []string{"lower"}},
	colUpper:         {ofOutput | isNumber | isEstimate, []string{"upper"}},
	colProbability:   {ofOutput | isNumber, []string{"probability", "predicted", "prob", "p", "prediction", "forecast", "p_yes", "y_prob"}},
	colNarrative:     {ofOutput, []string{"narrative"}},
	colStatus:        {ofOutput, []string{"status"}},
	colError:         {ofOutput, []string{"error"}},
	colForecaster:    {ofForecast | isName, []string{"forecaster", "model", "forecaster_id", "user_id"}},
	colFamily:        {ofForecast, []string{"family"}},
	colType:          {ofForecast, []string{"forecaster_type"}},
	colRun:           {ofForecast | isName, []string{"run"}},
	colSample:        {ofForecast | isName, []string{"sample", "sample_id"}},
	colCondition:     {ofForecast, []string{"condition"}},
	colIssued:        {ofForecast | isTime, []string{"issued_at", "issued", "issue_time", "forecast_date"}},
	colCutoff:        {ofForecast | isTime, []string{"cutoff", "information_cutoff"}},
	colCost:          {ofForecast | isNumber, []string{"cost"}},
	colLatency:       {ofForecast | isNumber, []string{"latency_ms"}},
	colFallback:      {ofForecast | onlyIfMapped, []string{"fallback", "imputed"}},
}

func (f field) String() string { return columns[f].names[0] }

// is reports whether the column has any of the traits.
func (f field) is(traits trait) bool { return columns[f].traits&traits != 0 }

// isMeasure reports whether the column holds what was forecast or what happened. A header that gives such a column can give no other.
func (f field) isMeasure() bool { return f.is(ofOutput|ofSeries) || f == colOutcome || f == colLabel }

var seriesKinds = map[field]format.SeriesKind{colQuantileLevel: format.Quantiles, colDraw: format.Draws, colThreshold: format.Thresholds}

// columnNames lists the columns that have any of the traits, or all of them for none.
func columnNames(traits trait) (names []string) {
	for f := range fieldCount {
		if traits == 0 || f.is(traits) {
			names = append(names, f.String())
		}
	}
	return names
}

var fieldsByName = func() map[string]field {
	byName := map[string]field{}
	for f, c := range columns {
		for _, name := range c.names {
			byName[text.Bare(name)] = field(f)
		}
	}
	return byName
}()

func (c column) field() (field, bool) {
	f, ok := fieldsByName[text.Bare(string(c))]
	return f, ok
}

// fieldOfHeader returns the column that a header gives without being mapped.
func fieldOfHeader(header string) (field, bool) {
	f, ok := column(header).field()
	return f, ok && !f.is(onlyIfMapped)
}

// The prefixes of the columns that are tags.
const (
	tagPrefix         = "tag."
	questionTagPrefix = "question_tag."
)

// tag returns the name of the tag that the column is, if it is one, and whether that must be the question's.
func (c column) tag() (name string, ofQuestion bool) {
	if name, ok := strings.CutPrefix(string(c), questionTagPrefix); ok {
		return name, true
	}
	if name, ok := strings.CutPrefix(string(c), tagPrefix); ok {
		return name, false
	}
	return "", false
}

// canonical returns the one spelling of a column, or nothing if it is no column.
func (c column) canonical() column {
	if name, _ := c.tag(); name != "" {
		return c
	}
	if f, ok := c.field(); ok {
		return column(f.String())
	}
	return ""
}
