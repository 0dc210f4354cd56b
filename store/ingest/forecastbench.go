package ingest

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/record"
)

func isForecastBenchList(name string) bool {
	return name == "questions" || name == "resolutions" || name == "forecasts"
}

// forecastBench reads a question set, a resolution set or a forecast set.
type forecastBench struct {
	im    *importer
	file  *file
	list  string // which of the three it is
	round string // the forecast due date
	due   record.Time

	// These are of a forecast set.
	model, organization string
	set                 record.Forecast // what the Set option says of every forecast
	appended            bool
}

// A benchRow is an element of any of the three lists.
type benchRow struct {
	ID     scalar `json:"id"`
	Source scalar `json:"source"`

	Question       scalar          `json:"question"`
	Criteria       scalar          `json:"resolution_criteria"`
	MarketCriteria scalar          `json:"market_info_resolution_criteria"`
	MarketCloses   scalar          `json:"market_info_close_datetime"`
	URL            scalar          `json:"url"`
	FrozenAt       scalar          `json:"freeze_datetime"`
	FrozenValue    scalar          `json:"freeze_datetime_value"`
	Dates          json.RawMessage `json:"resolution_dates"`

	Date       scalar `json:"resolution_date"`
	Resolved   scalar `json:"resolved"`
	ResolvedTo scalar `json:"resolved_to"`
	Forecast   scalar `json:"forecast"`
	User       scalar `json:"user_id"`
	Imputed    scalar `json:"imputed"`

	at place
}

func newForecastBench(im *importer, f *file) (*forecastBench, error) {
	b := &forecastBench{im: im, file: f}
	fields, err := b.read(func(json.RawMessage, text.Position) error { return nil })
	if err != nil {
		return nil, err
	}
	header := map[string]string{}
	for _, field := range fields {
		header[field.Name] = field.Text()
		if isForecastBenchList(field.Name) {
			if b.list != "" {
				return nil, place{file: f}.fault("a ForecastBench set has one list, and this has both %q and %q", b.list, field.Name)
			}
			b.list = field.Name
		}
	}
	b.round = dayOf(cmp.Or(header["forecast_due_date"], header["question_set"], header["question-set"]))
	b.model, b.organization = header["model"], header["organization"]
	if b.due.UnmarshalText([]byte(b.round)) != nil || b.round == "" || b.list == "" {
		return nil, place{file: f}.fault("a ForecastBench set needs a forecast_due_date, and a list of questions, resolutions or forecasts; " +
			"a table in JSON is an array of objects, with nothing around it")
	}
	if b.list == "forecasts" {
		b.set, err = im.setForecast(f)
	}
	return b, err
}

// dayOf returns the date with which a file's name or a timestamp begins.
func dayOf[S ~string](s S) S { return s[:min(len(s), len(time.DateOnly))] }

func (b *forecastBench) read(visit text.Visitor) ([]text.Field, error) {
	return b.file.document(b.im.ctx, isForecastBenchList, visit)
}

func (b *forecastBench) each(visit func(*benchRow) error) error {
	_, err := b.read(func(object json.RawMessage, position text.Position) error {
		row := benchRow{at: place{b.file, position}}
		if json.Unmarshal(object, &row) != nil || row.ID == "" || row.Source == "" {
			return b.im.keepFault(row.at, row.at.fault("each of the %s must be an object with an id and a source", b.list))
		}
		return b.im.keepFault(row.at, visit(&row))
	})
	return err
}

func (r *benchRow) isCombination() bool { return r.ID[0] == '[' }
func (r *benchRow) isMarket() bool      { return len(r.Dates) == 0 || r.Dates[0] != '[' }
func (r *benchRow) cluster() string     { return string(r.Source + "/" + r.ID) }

func (b *forecastBench) key(r *benchRow, date scalar) string {
	return strings.TrimSuffix(b.round+"/"+r.cluster()+"/"+string(date), "/")
}

func (b *forecastBench) describe() error {
	if b.list != "questions" {
		return nil
	}
	return b.each(func(r *benchRow) error {
		if r.isCombination() {
			return nil
		}
		if r.isMarket() {
			return b.describeOne(r, "market", "", r.MarketCloses)
		}
		var dates []scalar
		if err := json.Unmarshal(r.Dates, &dates); err != nil {
			return r.at.badValue("resolution_dates", string(r.Dates), err)
		}
		for _, date := range dates {
			if err := b.describeOne(r, "dataset", date, date); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *forecastBench) describeOne(r *benchRow, kind string, date, ends scalar) error {
	end, err := r.at.time("the end of its period", ends)
	if err != nil {
		return err
	}
	blanks := strings.NewReplacer("{resolution_date}", string(date), "{forecast_due_date}", b.round)
	_, err = b.im.describe(record.Question{
		Key: b.key(r, date), Text: blanks.Replace(string(r.Question)),
		ResolutionRule: strings.TrimSpace(blanks.Replace(string(r.Criteria + "\n\n" + r.MarketCriteria))), ResolutionSource: string(r.URL),
		PeriodStart: b.due, PeriodEnd: end, Deadline: b.due,
		Cluster: r.cluster(), Tags: record.Tags{"source": string(r.Source), "type": kind, "round": b.round},
	}, r.at)
	return err
}

func (b *forecastBench) deliver() error {
	account := &b.im.account
	if b.list == "resolutions" {
		b.im.rounds[b.round] = place{file: b.file}
	}
	if b.list == "forecasts" {
		if err := b.checkName(); err != nil {
			return err
		}
		defer b.explainConflicts(len(account.Changes))
	}
	return b.each(func(r *benchRow) error {
		account.Rows++
		if r.isCombination() {
			account.Skipped["combination question"]++
			return nil
		}
		if b.list == "questions" {
			return b.deliverMarket(r)
		}
		q, err := b.questionOf(r)
		switch {
		case err != nil:
			return err
		case q == nil:
			account.Skipped[skipUnknownQuestion]++
			return nil
		case b.list == "resolutions":
			return b.deliverResolution(q, r)
		}
		return b.deliverForecast(q, r)
	})
}

// questionOf returns the question of a resolution or a forecast, or nil if it is unknown.
func (b *forecastBench) questionOf(r *benchRow) (*question, error) {
	q, err := b.im.resolve(b.key(r, dayOf(r.Date)), r.at, false)
	if q == nil && err == nil {
		return b.im.resolve(b.key(r, ""), r.at, false) // A market's key has no date.
	}
	return q, err
}

func (b *forecastBench) deliverMarket(r *benchRow) (err error) {
	if !r.isMarket() {
		return nil // its frozen value is a level, not a probability
	}
	f := record.Forecast{Forecaster: "market"}
	if f.Output, err = r.at.probability("freeze_datetime_value", r.FrozenValue); err != nil {
		return err
	}
	if f.IssuedAt, err = r.at.time("freeze_datetime", r.FrozenAt); err != nil {
		return err
	}
	f.Cutoff = f.IssuedAt
	q, err := b.im.resolve(b.key(r, ""), r.at, false)
	if q == nil {
		return err
	}
	return b.im.forecast(q, &f, "", r.at)
}

func (b *forecastBench) deliverResolution(q *question, r *benchRow) error {
	resolved := strings.ToLower(string(r.Resolved))
	if resolved != "true" && resolved != "false" {
		return r.at.badValue("resolved", string(r.Resolved), errors.New("it is not true or false"))
	}
	if resolved == "false" || cell.Missing(string(r.ResolvedTo)) {
		b.im.account.Skipped["not resolved"]++ // resolved_to is then only yesterday's price
		return nil
	}
	value, err := r.at.probability("resolved_to", r.ResolvedTo)
	if err != nil {
		return err
	}
	knownAt, err := r.at.time("resolution_date", r.Date)
	if err != nil {
		return err
	}
	answer, _ := value.(record.Probability)
	return q.answer(outcome{answer: record.Number(answer), knownAt: knownAt, repeats: true, at: r.at})
}

// scopeRounds marks as blank every stored question of a round whose resolution
// set was read. Those that the set answered have their outcomes all the same.
func (im *importer) scopeRounds() error {
	if len(im.rounds) == 0 {
		return nil
	}
	for entry, err := range im.batch.Before().Scan(im.ctx, store.Query{Kinds: []record.Kind{record.KindQuestion}}) {
		if err != nil {
			return err
		}
		r, err := entry.Record()
		if err != nil {
			return err
		}
		stored, _ := r.(record.Question)
		round := stored.Tags["round"]
		if at, ok := im.rounds[round]; ok && strings.HasPrefix(stored.Key, round+"/") {
			q, err := im.resolve(stored.Key, at, false)
			if err != nil {
				return err
			}
			q.blank = true
		}
	}
	return nil
}
