package main

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"time"
)

// listenAndServe answers requests until ctx ends, and then finishes those that are under way.
// It first prints its URL, with the given path. A reply may take up to two minutes more than work.
func (a *app) listenAndServe(ctx context.Context, address, path string, routes http.Handler, work time.Duration) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	url := "http://" + listener.Addr().String() + path
	if err := a.emit(map[string]string{"url": url}, func(p *printer) { p.line("serving %s", url) }); err != nil {
		return cmp.Or(err, listener.Close())
	}
	server := &http.Server{Handler: routes, MaxHeaderBytes: 64 << 10,
		ReadTimeout: 10 * time.Second, WriteTimeout: work + 2*time.Minute, IdleTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}

// isPublic reports whether another machine could reach an address.
func isPublic(address string) (bool, error) {
	at, err := net.ResolveTCPAddr("tcp", address)
	return err == nil && !at.IP.IsLoopback(), err
}
