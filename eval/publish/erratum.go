package publish

import (
	"context"
	"errors"
	"fmt"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/publish/folder"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/store/record"
)

// findPublished reads what the last publication presented. Its log is the start of this one, so a reviewer can do the same.
func (p *paper) findPublished(ctx context.Context) error {
	p.published = map[string]record.ID{}
	if p.manifest.Since == (record.Prefix{}) {
		return nil
	}
	earlier, err := p.log.Pinned(p.manifest.Since)
	if err != nil {
		return fmt.Errorf("the log does not extend that of the last publication: %w", err)
	}
	named, err := folder.Named(ctx, earlier)
	for _, naming := range named {
		p.published[naming.Name] = naming.Result
	}
	return err
}

// noteChanges tells the erratum how a result differs from the one that was last published
// under its name, and if it is stale, how it differs from what the whole log gives.
func (p *paper) noteChanges(ctx context.Context, r *result, current *analysis.Result) error {
	if id, wasPublished := p.published[r.name]; wasPublished && id != r.id {
		before, err := p.load(ctx, id)
		if _, isUnfit := errors.AsType[*reproduce.Error](err); err != nil && !isUnfit {
			return err
		}
		p.erratum.AddReplaced(ctx, r.name, id, before, current)
	}
	if current.Stale {
		request := current.Request
		request.Report, _ = eval.Reevaluate(ctx, current.Report, p.log, request.Evaluation) // If it fails, so does the request.
		today, err := request.Run(ctx, p.log)
		p.erratum.AddStale(ctx, r.name, current, today, err)
	}
	return ctx.Err()
}
