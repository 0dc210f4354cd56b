// Package parallel is the one loop that spreads an evaluation's work over all cores.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/scorebook/scorebook/store"
)

// Each calls work with each index below n, on all cores, until ctx ends.
func Each(ctx context.Context, n int, work func(i int)) error {
	if n == 1 && ctx.Err() == nil {
		work(0)
		return nil
	}
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < n && ctx.Err() == nil; i++ {
		workers.Go(func() error {
			work(i)
			return nil
		})
	}
	return cmp.Or(workers.Wait(), ctx.Err())
}

// Stretches cuts the positions below size into stretches of the given length,
// and calls work with the bounds of each. It stops at the first error, and
// reports its progress as task.
func Stretches(ctx context.Context, task string, size, length int64, work func(from, to int64) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var done atomic.Int64
	err := Each(ctx, int((size+length-1)/length), func(i int) {
		from := int64(i) * length
		to := min(from+length, size)
		if err := work(from, to); err != nil {
			stop(err)
			return
		}
		store.Progress{Task: task, Done: done.Add(to - from), Total: size}.Report(ctx)
	})
	return cmp.Or(context.Cause(ctx), err)
}
