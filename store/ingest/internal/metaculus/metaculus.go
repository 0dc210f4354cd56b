// Package metaculus reads the export of a Metaculus tournament: its questions, its forecasts, and the site's own scores.
package metaculus

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/record"
)

// The export's files are told apart by their headers, and not by these names.
var fileNames = []string{"question_data.csv", "forecast_data.csv", "score_data.csv"}

// The headers that mark each of those files.
var (
	questionHeaders = []string{"Question ID", "Question Type", "Scheduled Close Time"}
	forecastHeaders = []string{"Question ID", "Start Time", "End Time", "Probability Yes"}
	scoreHeaders    = []string{"Question ID", "Score Type", "Score"}
)

type reader struct {
	job                          *format.Job
	questions, forecasts, scores []*source.Grid

	// asked holds nil for a question whose own row has a fault, which need not be told twice.
	asked  map[string]*question
	starts map[start]bool
}

// Take is the [format.Format] of Metaculus's export. It reads files as the export
// only if its forecasts are among them, and no option rearranges their columns.
func Take(job *format.Job, files []*source.File) (rest []*source.File, err error) {
	m := &reader{job: job, asked: map[string]*question{}, starts: map[start]bool{}}
	if files, err = m.openFolders(files); err != nil {
		return nil, err
	}
	for _, f := range files {
		switch g, err := job.Grid(f); {
		case err != nil:
			return nil, err
		case hasHeaders(g, questionHeaders):
			m.questions = append(m.questions, g)
		case hasHeaders(g, forecastHeaders):
			m.forecasts = append(m.forecasts, g)
		case hasHeaders(g, scoreHeaders):
			m.scores = append(m.scores, g)
		default:
			rest = append(rest, f)
		}
	}
	if m.forecasts != nil && !job.Rearranges() {
		job.Add(m)
		return rest, nil
	}
	for _, g := range m.questions {
		job.Report.Warnf("%s: this is read as a plain table, without its times and options: "+
			"to read it as Metaculus's export, give forecast_data.csv too, and map no column", g.File.Name)
	}
	return files, nil
}

// openFolders puts the export's files in the place of a folder that holds them.
func (m *reader) openFolders(files []*source.File) (opened []*source.File, err error) {
	for _, f := range files {
		if !f.Holds(fileNames[0]) {
			opened = append(opened, f)
			continue
		}
		for _, name := range fileNames {
			if !f.Holds(name) {
				continue
			}
			inside, err := m.job.Opener.Open(filepath.Join(f.Name, name))
			if err != nil {
				return nil, err
			}
			opened = append(opened, inside...)
		}
	}
	return opened, nil
}

func hasHeaders(g *source.Grid, headers []string) bool {
	return !slices.ContainsFunc(headers, func(header string) bool { return g.Find(header) < 0 })
}

func (m *reader) Describe() error {
	if err := m.each(m.questions, m.describeQuestion); err != nil {
		return err
	}
	return m.each(m.forecasts, m.noteStart)
}

// Deliver takes the forecasts first, since they show which bucket the answer to a date question is in.
func (m *reader) Deliver() error {
	if err := m.each(m.forecasts, m.deliverForecast); err != nil {
		return err
	}
	if err := m.each(m.questions, m.deliverOutcome); err != nil {
		return err
	}
	return m.deliverScores()
}

type row struct{ format.Cells }

// each visits every row of some files. A fault in a cell that visit has read is kept.
func (m *reader) each(grids []*source.Grid, visit func(row) error) error {
	return format.Each(grids, func(g *source.Grid) error {
		return g.Rows(func(cells *source.Row) (err error) {
			r := row{format.Cells{Row: cells, Grid: g}}
			if r.Lacking > 1 || !r.Has("PDF at Resolution") { // The site leaves that last cell off some rows.
				r.Err = cmp.Or(r.Err, r.CutOff())
			}
			if r.Skip == "" && r.Err == nil {
				err = visit(r)
			}
			return m.job.Sink.Keep(r.At, cmp.Or(r.Err, err))
		})
	})
}

// number reads a text from under a header. The site writes no thousands.
func (r row) number(header, s string) float64 {
	x, err := cell.Fraction(s, false)
	r.Fail(header, err)
	return x
}

func (r row) list(header string) []string {
	if cell.Missing(r.Text(header)) {
		return nil
	}
	items, err := pythonList(r.Text(header))
	r.Fail(header, err)
	return items
}

// deliverScores records the site's own scores, which a tournament's are held against.
func (m *reader) deliverScores() error {
	byQuestion := map[string]imported.SiteScores{}
	err := m.each(m.scores, func(r row) error {
		m.job.Report.Rows++
		key, score := r.Text("Question ID"), strings.ReplaceAll(r.Text("Score Type"), "_", "-")
		if byQuestion[key].Scores == nil {
			byQuestion[key] = imported.SiteScores{Question: key, Scores: map[string]map[string]float64{}}
		}
		scores := byQuestion[key].Scores
		if scores[score] == nil {
			scores[score] = map[string]float64{}
		}
		scores[score][r.Text("User Username", "User (Anonymized)")] = r.number("Score", r.Text("Score"))
		return nil
	})
	if err != nil {
		return err
	}
	return format.Each(slices.Sorted(maps.Keys(byQuestion)), func(key string) error {
		body, err := record.NewBody(byQuestion[key])
		if err != nil {
			return err
		}
		content := record.Document{Type: imported.SiteScoresType, Key: "-", Body: body}.ID() // Other scores get another slot.
		return m.job.Sink.Document(imported.SiteScoresType, content.String(), body)
	})
}
