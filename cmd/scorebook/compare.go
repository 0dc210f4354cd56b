package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
)

func (a *app) compare() *cobra.Command {
	var e evaluation
	var spec analysis.ComparisonSpec
	c := a.command("compare A B [C...]", "Say whether one forecaster or family is better than another",
		`  scorebook compare harness direct --lenient
  scorebook compare llama qwen --by family --pick all --save
  scorebook compare --plan spring`,
		cobra.ArbitraryArgs, func(ctx context.Context, names []string) error {
			if len(names) == 1 || (len(names) == 0 && e.planName == "") {
				return misuse("name at least two forecasters or families, or give --plan")
			}
			if err := e.checkUnsplit("compare"); err != nil {
				return err
			}
			return a.withReport(ctx, &e, func() error {
				spec.Names = names
				if len(names) == 0 {
					spec.Names = e.plan.Forecasters
				}
				spec.Pick, spec.Families = e.grouping.Pick, e.grouping.Unit == analysis.Family
				return conclude(ctx, a, &e, spec, len(spec.Names) == 2, func(p *printer, result *analysis.Result[analysis.Comparison]) {
					for _, c := range result.Figures {
						p.comparison(c)
					}
				})
			})
		})
	e.addAnalysisFlags(c.Flags())
	e.addTableFlag(c.Flags())
	seedFlag(c.Flags(), &spec.Seed)
	c.Flags().IntVar(&spec.Resamples, "resamples", 0, "resample `N` times in the bootstrap (default 10000)")
	return c
}

func (e *evaluation) checkUnsplit(command string) error {
	if e.grouping.Tag != "" || e.grouping.Unit == analysis.Pooled {
		return misuse("%s takes --by forecaster or --by family: to keep to one tag, give --tag NAME=VALUE", command)
	}
	return nil
}

func (p *printer) comparison(c analysis.Comparison) {
	d := roundingOf([]analysis.Comparison{c}, func(c analysis.Comparison) (eval.Figure, analysis.Interval) { return c.Difference, c.Interval })
	p.line("")
	p.line("%s", c.Conclusion)
	p.line("")
	p.line("loss of %s less loss of %s: %v, on %s in %s (pick: %v)", c.A.Forecaster, c.B.Forecaster, d.figure(c.Difference),
		plural(c.Pairs, "pair"), plural(c.Clusters, "cluster"), c.A.Pick)
	p.line("  standard error %v, p %.2g, effective clusters %.1f", d.figure(c.SE), c.PValue, c.EffectiveClusters)
	p.line("  95%% intervals: clustered %v, bootstrap %v, anytime-valid %v", d.interval(c.Interval), d.interval(c.Bootstrap), d.interval(c.Anytime))
	p.line("  if every missing loss were at its best or worst: %v", d.interval(c.Bounds))
	if c.Detectable.Defined {
		p.line("  the least difference that these data would detect four times in five: %s", d.figure(c.Detectable))
	}
	if c.QuestionsNeeded.Defined {
		p.line("  questions needed to detect the observed difference so often, if it is the true one: about %.0f", c.QuestionsNeeded)
	}
	p.sides(d, c.A, c.B)
	table(p, "question, part of the difference", c.Contributors, func(part analysis.Contribution) []any {
		return []any{part.Question, fmt.Sprintf("%.2g", part.Difference)}
	})
	p.line("")
	for _, w := range c.Warnings {
		p.line("warning: %s", w.Message)
	}
	p.basis(c.Basis)
}

func (p *printer) sides(d rounding, sides ...analysis.Side) {
	table(p, "side, mean on pairs, issued, failed, abstained, fallbacks, unresolved, excluded, unmatched, not picked, cost ($), median latency (ms)",
		sides, func(s analysis.Side) []any {
			cost := s.Cost.String()
			if s.Cost.Defined && s.CostUnknown > 0 {
				cost += fmt.Sprintf(" + %d unknown", s.CostUnknown)
			}
			return []any{s.Forecaster, d.figure(s.Mean), fmt.Sprintf("%d of %d", s.Issued, s.Attempted+s.NotAttempted), s.Failed, s.Abstained, s.Fallbacks,
				s.Unresolved, s.Excluded, s.Unmatched, s.NotPicked, cost, s.MedianLatency}
		})
	for _, s := range sides {
		if s.Members > 0 {
			p.line("%s is an aggregate of %s", s.Forecaster, plural(s.Members, "member"))
		}
		for _, failure := range s.Errors {
			p.line("%s failed %s: %s", s.Forecaster, plural(failure.N, "time"), failure.Error)
		}
	}
}
