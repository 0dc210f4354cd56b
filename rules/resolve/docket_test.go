package resolve_test

import (
	"errors"
	"testing"
	"time"

	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store/record"
)

// A shelf is a log in memory with one generated question.
type shelf struct {
	t       *testing.T
	docket  resolve.Docket
	records map[record.ID]record.Record
	newest  record.ID // of the outcome's chain
}

func newShelf(t *testing.T, r resolve.Release) *shelf {
	s := &shelf{t: t, records: map[record.ID]record.Record{}}
	records, err := r.Generate(record.ID{})
	if err = errors.Join(err, s.add(records...)); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *shelf) add(records ...record.Record) (err error) {
	for _, r := range records {
		s.records[r.ID()] = r
		if d, ok := r.(record.Document); ok {
			err = errors.Join(err, s.docket.Read(d, retrieved.AddDate(1, 0, 0), func(id record.ID) (record.Record, error) { return s.records[id], nil }))
		}
	}
	return err
}

// file logs an attempt as a forger would, who takes no notice of earlier ones.
func (s *shelf) file(a resolve.Attempt, response resolve.Response) error {
	g := s.docket.Generations[0]
	records, err := (&resolve.Generation{Release: g.Release, Question: g.Question}).File(&a, s.newest)
	s.newest = a.Outcome
	return errors.Join(err, s.add(response.Evidence), s.add(records...))
}

func TestForgedAttemptsDoNotCount(t *testing.T) {
	r := firstRelease(t, "source: coingecko")
	honest := respond(r, 200, coin("99"))[0]
	claim := func(other resolve.Release) (resolve.Attempt, resolve.Response) {
		response := respond(other, 200, coin("101"))[0]
		a := other.Attempt(response)
		a.Question = r.Key()
		return a, response
	}
	for name, forge := range map[string]func() (resolve.Attempt, resolve.Response){
		"honest": func() (resolve.Attempt, resolve.Response) { return r.Attempt(honest), honest },
		"another answer": func() (resolve.Attempt, resolve.Response) {
			a := r.Attempt(honest)
			a.Answer = new(true)
			return a, honest
		},
		"an annulment": func() (resolve.Attempt, resolve.Response) {
			a := r.Attempt(honest)
			a.Status, a.Answer = resolve.NoObservation, nil
			return a, honest
		},
		"another date": func() (resolve.Attempt, resolve.Response) {
			return claim(resolve.Release{Template: r.Template, Date: record.Day(2031, 1, 13)})
		},
		"another threshold": func() (resolve.Attempt, resolve.Response) {
			return claim(firstRelease(t, "source: coingecko", "above: 500"))
		},
		"another series": func() (resolve.Attempt, resolve.Response) {
			a, _ := claim(r)
			response := respond(firstRelease(t, "source: coingecko", "series: other"), 200, coin("101"))[0]
			a.Exchanges[0].URL, a.Exchanges[0].Evidence = response.Evidence.Source, response.Evidence.ID()
			return a, response
		},
	} {
		s := newShelf(t, r)
		if err := s.file(forge()); err != nil {
			t.Fatal(err)
		}
		if counts := len(s.docket.Find(r.Key()).Settled) == 1; counts != (name == "honest") {
			t.Errorf("%s: counts is %v", name, counts)
		}
	}
}

func TestOnlyLaterFiguresInsideTheWindowRevise(t *testing.T) {
	for revisions, want := range map[string]string{"#": "99", "revisions: 2m": "101"} { // two months end on 6 March
		r := firstRelease(t, "source: coingecko", revisions)
		s := newShelf(t, r)
		for _, step := range []struct {
			day   int
			price string
		}{{1, "99"}, {6, "101"}, {1, "99"}, {7, "98"}} {
			response := respond(r, 200, coin(step.price))[0]
			response.Evidence.RetrievedAt = record.At(time.Date(2031, 3, step.day, 23, 0, 0, 0, time.UTC))
			if err := s.file(r.Attempt(response), response); err != nil {
				t.Fatal(err)
			}
		}
		if settled := s.docket.Find(r.Key()).Settled; settled[len(settled)-1].Value != want {
			t.Errorf("%s: settled %+v, want %s last", revisions, settled, want)
		}
	}
}

func TestANewerParserIsReported(t *testing.T) {
	r := firstRelease(t, "source: coingecko")
	response := respond(r, 200, coin("99"))[0]
	a := r.Attempt(response)
	a.Parser = "coingecko-v2"
	if err := newShelf(t, r).file(a, response); !errors.Is(err, record.ErrNewerVersion) {
		t.Errorf("got %v", err)
	}
}
