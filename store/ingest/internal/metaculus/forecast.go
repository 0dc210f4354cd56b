package metaculus

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/record"
)

// A start is the moment at which a forecaster's forecast on a question begins to stand.
type start struct {
	question, forecaster string
	at                   record.Time
}

func (r row) forecaster() string {
	return cmp.Or(r.Text("Forecaster Username", "Forecaster (Anonymized)"), r.Text("Forecaster ID"))
}

// neverStands reports whether a forecast ends as it starts.
func (r row) neverStands() bool {
	end := r.Time("End Time")
	return !end.IsZero() && end.Compare(r.Time("Start Time")) <= 0
}

// noteStart notes when a forecast starts, which shows whether the forecast before it was replaced or expired.
func (m *reader) noteStart(r row) error {
	if !r.neverStands() {
		m.starts[start{strings.Clone(r.Text("Question ID")), strings.Clone(r.forecaster()), r.Time("Start Time")}] = true
	}
	r.Err = nil // The next pass reports it.
	return nil
}

func (m *reader) deliverForecast(r row) error {
	m.job.Report.Rows++
	asked, isListed := m.asked[r.Text("Question ID")]
	if !isListed {
		return r.At.Faultf("the question %.80q is in no %s of this import", r.Text("Question ID"), fileNames[0])
	}
	if asked == nil {
		return nil
	}
	if why := r.whyNoForecast(asked); why != "" {
		m.job.Report.Skipped[why]++
		return nil
	}
	f := record.Forecast{Forecaster: r.forecaster(), IssuedAt: r.Time("Start Time"), ExpiresAt: r.Time("End Time"), Output: r.output(asked)}
	f.Cutoff = f.IssuedAt
	if m.starts[start{asked.key, f.Forecaster, f.ExpiresAt}] {
		f.ExpiresAt = record.Time{}
	}
	r.readAuthor(&f, asked)
	if cdf, isCDF := f.Output.(record.CDF); isCDF && r.Err == nil {
		asked.narrowBuckets(cdf, r.Number("Probability of Resolution"))
	}
	if r.Err != nil {
		return nil
	}
	return m.job.Sink.Forecast(m.job.Sink.Named(asked.key), &f, "", r.At)
}

func (r row) whyNoForecast(asked *question) string {
	switch {
	case r.neverStands():
		return "forecast that ends as it starts"
	case r.forecaster() == "geometric_mean" && r.isAggregate():
		// Peer scores are measured from it, but it does not add up to 1, and the site never scores it.
		return "geometric mean, which is no forecast"
	case asked.kind != "binary" && asked.options == nil && len(asked.edges) < 2:
		return "continuous forecast whose question has no range"
	}
	return ""
}

func (r row) isAggregate() bool {
	if r.Has("Forecaster ID") {
		return r.Text("Forecaster ID") == ""
	}
	return r.Text("Forecaster Count") != ""
}

func (r row) readAuthor(f *record.Forecast, asked *question) {
	isAggregate, isBot := r.isAggregate(), r.Truth("Is Bot")
	switch {
	case isBot:
		f.ForecasterType = record.Agent
	case !isAggregate && r.Has("Is Bot"):
		f.ForecasterType = record.Human
	}
	if isAggregate || (isBot && !asked.botsArePeers) {
		f.Tags = record.Tags{imported.PeerTag: imported.NoPeer}
	}
}

func (r row) output(asked *question) record.Output {
	if asked.kind == "binary" {
		return record.Probability(r.number("Probability Yes", r.Text("Probability Yes")))
	}
	if asked.options == nil {
		return r.cdf(asked)
	}
	const header = "Probability Yes Per Category"
	items := r.list(header)
	if len(items) != len(asked.options) {
		r.Fail(header, fmt.Errorf("it has %d probabilities, and the question %d options", len(items), len(asked.options)))
		return nil
	}
	distribution := record.Distribution{}
	for i, item := range items {
		if !cell.Missing(item) { // The option was not yet on offer.
			distribution[asked.options[i]] = r.number(header, item)
		}
	}
	return distribution
}

func (r row) cdf(asked *question) record.Output {
	const header = "Continuous CDF"
	cdf := record.CDF{Thresholds: asked.edges}
	for _, item := range r.list(header) {
		cdf.Probabilities = append(cdf.Probabilities, r.number(header, item))
	}
	n := len(cdf.Probabilities)
	switch {
	case n == len(asked.edges):
	case asked.kind == "discrete" && n > 1: // Its range is exported with more points than it has.
		low, high := asked.edges[0], asked.edges[len(asked.edges)-1]
		cdf.Thresholds = make([]float64, n)
		for i := range n {
			cdf.Thresholds[i] = low + float64((high-low)*float64(i))/float64(n-1)
		}
		cdf.Thresholds[n-1] = high
	default:
		r.Fail(header, fmt.Errorf("it has %d points, and the question's range %d", n, len(asked.edges)))
	}
	return cdf
}
