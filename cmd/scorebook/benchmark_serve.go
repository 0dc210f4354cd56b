package main

import (
	"context"
	"errors"
	"net"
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
	c := a.command("serve", "Serve questions, logs, rankings and histories as JSON; with --entrants, take forecasts too",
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
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
			if err != nil {
				return err
			}
			defer func() { _ = listener.Close() }() // Serve closes it too, if it is reached
			if bound, ok := listener.Addr().(*net.TCPAddr); ok && !bound.IP.IsLoopback() {
				a.warn("note: anyone who can reach %v can read the benchmark, and it speaks plain HTTP: put TLS in front of it", bound)
			}
			url := "http://" + listener.Addr().String()
			if err := a.emit(map[string]string{"url": url}, func(p *printer) { p.line("serving %s", url) }); err != nil {
				return err
			}
			server := &http.Server{Handler: routes, MaxHeaderBytes: 32 << 10,
				ReadTimeout: 10 * time.Second, WriteTimeout: 2 * time.Minute, IdleTimeout: time.Minute}
			defer context.AfterFunc(ctx, func() { _ = server.Close() })() // An entrant who gets no receipt submits again.
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		})
	c.Flags().StringVar(&address, "listen", "127.0.0.1:8377", "the `ADDRESS` to listen on")
	c.Flags().StringVar(&entrants, "entrants", "", "take forecasts from the entrants in this `FILE`")
	c.Flags().StringVar(&key, "key", "", "sign their receipts with the private key in this `FILE`")
	c.MarkFlagsRequiredTogether("entrants", "key")
	clock.addFlag(c.Flags())
	return c
}

func (a *app) benchmarkRoutes(clock *benchmarkClock, entrantsPath, keyPath string) (http.Handler, error) {
	reader := a.lender(defaultWait, store.ReadOnly())
	if err := reader.Borrow(func(*store.Book) error { return nil }); err != nil && !errors.Is(err, store.ErrLocked) {
		return nil, err
	}
	if entrantsPath == "" {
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
	if clock.fixed.IsZero() {
		a.checkClock()
	}
	// A forecast waits longer than a reader would, since a tick may hold the store while it ranks.
	return benchmark.EntryHandler(a.lender(time.Minute, store.WithClock(clock.now)), clock.now, entrants, proof.PrivateKey(key))
}
