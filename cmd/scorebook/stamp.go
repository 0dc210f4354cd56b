package main

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
	"github.com/scorebook/scorebook/store/stamp"
)

// withRoots returns a command that takes --roots, and reads them before it calls do.
func (a *app) withRoots(use, short, example string, args cobra.PositionalArgs, do func(context.Context, []string, *x509.CertPool) error) *cobra.Command {
	var path string
	c := a.command(use, short, example, args, func(ctx context.Context, args []string) error {
		roots, err := readRoots(path)
		if err != nil {
			return err
		}
		return do(ctx, args, roots)
	})
	c.Flags().StringVar(&path, "roots", "", "the PEM `FILE` with the root certificates that you trust")
	c.MarkFlagsOneRequired("roots")
	return c
}

func readRoots(path string) (*x509.CertPool, error) {
	pem, err := readSmall(path)
	roots := x509.NewCertPool()
	if err == nil && !roots.AppendCertsFromPEM(pem) {
		err = fmt.Errorf("%s holds no certificate in PEM form", path)
	}
	return roots, err
}

// stampFindings checks a log's stamps for reproduce, if it was given a file of roots.
func (a *app) stampFindings(ctx context.Context, log store.Snapshot) (findings []reproduce.Finding, _ error) {
	if a.roots == "" {
		return nil, nil
	}
	roots, err := readRoots(a.roots)
	if err != nil {
		return nil, err
	}
	ids, err := stampsToCheck(ctx, log, nil)
	for _, id := range ids {
		w, err := stamp.Check(ctx, log, id, roots)
		finding := reproduce.Finding{ID: id, Method: "time-stamp-v1", Status: reproduce.Match, Detail: "signed by " + w.Authority}
		if err != nil {
			finding.Status, finding.Detail = reproduce.Mismatch, err.Error()
		}
		findings = append(findings, finding)
	}
	return findings, cmp.Or(ctx.Err(), err)
}

func (a *app) stamp() *cobra.Command {
	c := a.withRoots("stamp URL", "Have the RFC 3161 authority at URL time-stamp the log's checkpoint",
		`  scorebook stamp https://tsa.example.org/tsr --roots tsa-root.pem
  scorebook stamp check --roots tsa-root.pem`,
		cobra.ExactArgs(1), func(ctx context.Context, args []string, roots *x509.CertPool) error {
			var prefix record.Prefix
			if err := a.withBook(ctx, appending, func(book *store.Book) (err error) {
				prefix, err = book.Snapshot().Rehash(ctx)
				return err
			}); err != nil {
				return err
			}
			token, err := stamp.Request(ctx, args[0], prefix, roots)
			if err != nil {
				return err
			}
			return a.withBook(ctx, appending, func(book *store.Book) error {
				if _, err := book.Append(ctx, token); err != nil {
					return err
				}
				w, err := stamp.Check(ctx, book.Snapshot(), token.ID(), roots)
				if err != nil {
					return err
				}
				return a.emit(w, func(p *printer) { p.witness(w) })
			})
		})
	c.AddCommand(a.checkStamps())
	return c
}

func (a *app) checkStamps() *cobra.Command {
	return a.withRoots("check [ID]", "Verify the log's time-stamps, and say which forecasts they show to be older than their outcomes",
		"  scorebook stamp check --roots tsa-root.pem", cobra.MaximumNArgs(1), func(ctx context.Context, args []string, roots *x509.CertPool) error {
			return a.withLog(ctx, func(log store.Snapshot) error {
				ids, err := stampsToCheck(ctx, log, args)
				if err != nil {
					return err
				}
				witnesses, failures := []stamp.Witness{}, []error(nil)
				for _, id := range ids {
					if w, err := stamp.Check(ctx, log, id, roots); err != nil {
						failures = append(failures, err)
					} else {
						witnesses = append(witnesses, w)
					}
				}
				return errors.Join(append(failures, a.emit(witnesses, func(p *printer) {
					for _, w := range witnesses {
						p.witness(w)
					}
				}))...)
			})
		})
}

func stampsToCheck(ctx context.Context, log store.Snapshot, args []string) ([]record.ID, error) {
	if len(args) > 0 {
		id, err := log.Find(args[0])
		return []record.ID{id}, err
	}
	ids, err := stamp.List(ctx, log)
	if err == nil && len(ids) == 0 {
		err = statusError{errors.New("the log has no stamp"), unavailable}
	}
	return ids, err
}

func (p *printer) witness(w stamp.Witness) {
	p.line("stamp %s: %s saw the first %s by %v", w.Stamp.Short(), w.Authority, words.Plural(w.Prefix.Size, "record"), record.At(w.Time))
	p.line("it witnesses %s, seen before the outcome was known; %d await an outcome, and %d are not witnessed",
		words.Plural(len(w.Witnessed), "forecast"), len(w.Pending), w.NotWitnessed)
	firstFew(p, w.Witnessed, func(id record.ID) { p.line("  %s", id.Short()) })
}
