package parallel

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/scorebook/scorebook/store"
)

func TestStretchesCoverEachPositionOnce(t *testing.T) {
	for _, size := range []int64{0, 1, 9, 10, 11, 95} {
		var finished atomic.Bool
		ctx := store.WithProgress(t.Context(), func(p store.Progress) {
			if p == (store.Progress{Task: "counting", Done: size, Total: size}) {
				finished.Store(true)
			}
		})
		visits := make([]int, size)
		err := Stretches(ctx, "counting", size, 10, func(from, to int64) error {
			for position := from; position < to; position++ {
				visits[position]++
			}
			return nil
		})
		if err != nil || !slices.Equal(visits, slices.Repeat([]int{1}, int(size))) || finished.Load() != (size > 0) {
			t.Errorf("size %d: visits %v, finished %v, %v", size, visits, finished.Load(), err)
		}
	}
}

func TestStretchesStopAtAnError(t *testing.T) {
	const size = 100_000
	failure := errors.New("damaged")
	var calls atomic.Int64
	fail := func(_, _ int64) error {
		calls.Add(1)
		return failure
	}
	if err := Stretches(t.Context(), "", size, 1, fail); !errors.Is(err, failure) || calls.Load() > size/10 {
		t.Errorf("got %v after %d calls", err, calls.Load())
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Stretches(cancelled, "", size, 1, fail); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v from a cancelled context", err)
	}
}
