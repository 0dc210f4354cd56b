package main

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
	"github.com/scorebook/scorebook/store/stamp"
)

// rootsFlag adds --roots, and returns what reads them.
func rootsFlag(c *cobra.Command) func() (*x509.CertPool, error) {
	path := c.Flags().String("roots", "", "the PEM `FILE` with the root certificates that you trust")
	c.MarkFlagsOneRequired("roots")
	return func() (*x509.CertPool, error) {
		pem, err := readSmall(*path)
		roots := x509.NewCertPool()
		if err == nil && !roots.AppendCertsFromPEM(pem) {
			err = fmt.Errorf("%s holds no certificate in PEM form", *path)
		}
		return roots, err
	}
}

func (a *app) stamp() *cobra.Command {
	var readRoots func() (*x509.CertPool, error)
	c := a.command("stamp URL", "Have the RFC 3161 authority at URL time-stamp the log's checkpoint",
		`  scorebook stamp https://tsa.example.org/tsr --roots tsa-root.pem
  scorebook stamp check --roots tsa-root.pem`,
		cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
			roots, err := readRoots()
			if err != nil {
				return err
			}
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
	readRoots = rootsFlag(c)
	c.AddCommand(a.checkStamps())
	return c
}

func (a *app) checkStamps() *cobra.Command {
	var readRoots func() (*x509.CertPool, error)
	c := a.command("check [ID]", "Verify one stamp or all, and say which forecasts they witness",
		"  scorebook stamp check --roots tsa-root.pem", cobra.MaximumNArgs(1), func(ctx context.Context, args []string) error {
			roots, err := readRoots()
			if err != nil {
				return err
			}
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
	readRoots = rootsFlag(c)
	return c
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
	p.line("stamp %s: %s saw the first %s by %v", w.Stamp.Short(), w.Authority, plural(w.Prefix.Size, "record"), record.At(w.Time))
	p.line("it witnesses %s, seen before the outcome was known; %d await an outcome, and %d are not witnessed",
		plural(len(w.Witnessed), "forecast"), len(w.Pending), w.NotWitnessed)
	firstFew(p, w.Witnessed, func(id record.ID) { p.line("  %s", id.Short()) })
}
