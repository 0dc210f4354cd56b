package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http/httptest"
	"time"

	"github.com/scorebook/scorebook/eval/benchmark"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// entrantCount is how many of the humans submit for themselves. The operator imports the rest.
const entrantCount = 3

// entrants holds what those forecasters have: the server's address and public key, their tokens, and their receipts.
type entrants struct {
	server   *httptest.Server
	key      proof.PublicKey
	tokens   map[string]string
	receipts []proof.Receipt
}

// openEntry does what "scorebook benchmark serve --entrants FILE --key FILE" does.
func openEntry(book *store.Book, now func() time.Time) (*entrants, error) {
	private, public, err := proof.GenerateKey("example.org/year")
	if err != nil {
		return nil, err
	}
	e := &entrants{key: public, tokens: map[string]string{}}
	var list []benchmark.Entrant
	for i := range entrantCount {
		name := fmt.Sprintf("human-%03d", i)
		e.tokens[name] = rand.Text()
		list = append(list, benchmark.Entrant{Name: name, Type: record.Human, TokenHash: sha256.Sum256([]byte(e.tokens[name]))})
	}
	routes, err := benchmark.EntryHandler(book, now, list, private)
	if err != nil {
		return nil, err
	}
	e.server = httptest.NewServer(routes)
	return e, nil
}

func (e *entrants) submit(ctx context.Context, q benchmark.Question, forecasts []record.Record) error {
	for _, r := range forecasts {
		f, _ := r.(record.Forecast)
		p, _ := f.Output.(record.Probability)
		receipt, err := benchmark.Submit(ctx, e.server.URL, e.tokens[f.Forecaster], benchmark.Submission{Question: q.Key, Probability: float64(p)}, e.key)
		if err != nil {
			return err
		}
		e.receipts = append(e.receipts, receipt)
	}
	return nil
}

// check counts the receipts that the log still honours.
func (e *entrants) check(log store.Snapshot) (held int, err error) {
	for _, receipt := range e.receipts {
		checkpoint, err := receipt.Check(e.key)
		if err != nil {
			return held, err
		}
		if _, err := log.Pinned(checkpoint.Prefix); err == nil {
			held++
		}
	}
	return held, nil
}
