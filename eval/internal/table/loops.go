package table

import (
	"cmp"
	"context"
	"iter"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Count adds one to n if the condition holds.
func Count(n *int, condition bool) {
	if condition {
		*n++
	}
}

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

// Runs yields the stretches of items that are alike.
func Runs[T any](items []T, alike func(a, b T) bool) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for start := 0; start < len(items); {
			end := start + 1
			for end < len(items) && alike(items[start], items[end]) {
				end++
			}
			if !yield(items[start:end]) {
				return
			}
			start = end
		}
	}
}
