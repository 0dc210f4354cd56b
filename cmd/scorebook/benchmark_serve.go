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
)

func (a *app) benchmarkServe() *cobra.Command {
	var (
		address string
		clock   benchmarkClock
	)
	c := a.command("serve", "Serve questions, logs, rankings and histories as read-only JSON",
		`  scorebook benchmark serve &
  curl 'http://127.0.0.1:8377/snapshots/human/ana?start_date=2031-06-01&end_date=2031-06-30'`,
		cobra.NoArgs, func(ctx context.Context, _ []string) error {
			if err := a.requireStore(); err != nil {
				return err
			}
			lender := a.lender(defaultWait, store.ReadOnly())
			if err := lender.Borrow(func(*store.Book) error { return nil }); err != nil && !errors.Is(err, store.ErrLocked) {
				return err
			}
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
			if err != nil {
				return err
			}
			defer func() { _ = listener.Close() }() // Serve closes it too, if it is reached
			if bound, ok := listener.Addr().(*net.TCPAddr); ok && !bound.IP.IsLoopback() {
				a.warn("note: anyone who can reach %v can read the benchmark", bound)
			}
			url := "http://" + listener.Addr().String()
			if err := a.emit(map[string]string{"url": url}, func(p *printer) { p.line("serving %s", url) }); err != nil {
				return err
			}
			server := &http.Server{Handler: benchmark.Handler(lender, clock.now), MaxHeaderBytes: 32 << 10,
				ReadTimeout: 10 * time.Second, WriteTimeout: 2 * time.Minute, IdleTimeout: time.Minute}
			defer context.AfterFunc(ctx, func() { _ = server.Close() })() // nothing is being written, so nothing need finish
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		})
	c.Flags().StringVar(&address, "listen", "127.0.0.1:8377", "the `ADDRESS` to listen on")
	clock.addFlag(c.Flags())
	return c
}
