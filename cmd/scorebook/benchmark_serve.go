package main

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/benchmark"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/proof"
)

func (a *app) benchmarkServe() *cobra.Command {
	var (
		address, entrants, key string
		clock                  benchmarkClock
	)
	c := a.command("serve", "Serve the questions and the rankings as JSON, and take forecasts if --entrants is given",
		`  scorebook benchmark serve &
  curl 'http://127.0.0.1:8377/snapshots/human/ana?start_date=2031-06-01&end_date=2031-06-30'
  scorebook benchmark serve --entrants entrants.yaml --key benchmark.key`,
		cobra.NoArgs, func(ctx context.Context, _ []string) error {
			if err := a.requireStore(); err != nil {
				return err
			}
			routes, err := a.benchmarkRoutes(&clock, entrants, key)
			if err != nil {
				return err
			}
			if public, _ := isPublic(address); public { // Listening reports a malformed address.
				a.warn("note: anyone who can reach %s can read the benchmark. It speaks plain HTTP, so put TLS in front of it", address)
			}
			return a.listenAndServe(ctx, address, "", routes, 0)
		})
	c.Flags().StringVar(&address, "listen", "127.0.0.1:8377", "the `ADDRESS` to listen on")
	c.Flags().StringVar(&entrants, "entrants", "", "take forecasts from the entrants in this `FILE`")
	c.Flags().StringVar(&key, "key", "", "sign their receipts with the private key in this `FILE`")
	c.MarkFlagsRequiredTogether("entrants", "key")
	clock.addWritersFlags(c.Flags())
	return c
}

func (a *app) benchmarkRoutes(clock *benchmarkClock, entrantsPath, keyPath string) (http.Handler, error) {
	reader := a.lender(defaultWait, store.ReadOnly())
	if err := reader.Borrow(func(*store.Book) error { return nil }); err != nil && !errors.Is(err, store.ErrLocked) {
		return nil, err
	}
	if entrantsPath == "" {
		a.warnOfUnused("without --entrants", "force")
		return benchmark.Handler(reader, clock.now), nil
	}
	entrants, err := benchmark.ReadEntrants(entrantsPath)
	if err != nil {
		return nil, err
	}
	key, err := readSmall(keyPath)
	if err != nil {
		return nil, err
	}
	if err := a.checkWritersClock(clock); err != nil {
		return nil, err
	}
	// A forecast waits longer than a reader would, since a tick may hold the store while it ranks.
	return benchmark.EntryHandler(a.lender(time.Minute, store.WithClock(clock.now)), clock.now, entrants, proof.PrivateKey(key))
}
