package reproduce

import (
	"context"

	"github.com/scorebook/scorebook/store"
)

// An overall reports the progress of work on many results. Its value is how many have been begun.
type overall int

// at returns the context for the next result. The first few report their own
// steps, since one result may be all the work. After that the steps would only flicker.
func (o *overall) at(ctx context.Context, task string, done, total int64) context.Context {
	const few = 2
	if *o++; *o <= few {
		return ctx
	}
	store.Progress{Task: task, Done: done, Total: total}.Report(ctx)
	return store.WithProgress(ctx, func(store.Progress) {})
}
