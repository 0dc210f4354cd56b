package benchmark_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store/record"
)

// BenchmarkTick ranks a day of 10,000 entities, and sets that against one evaluation of the same log.
func BenchmarkTick(b *testing.B) {
	const entities = 10_000
	for _, questions := range []int{25, 100} {
		b.Run(fmt.Sprint("forecasts=", entities*questions), func(b *testing.B) {
			r, chance := newRig(b, eleven), rand.New(rand.NewPCG(1, 2))
			for i := range questions {
				t := once(resolve.FRED)
				t.Name = fmt.Sprint("t", i)
				r.config.Templates = append(r.config.Templates, t)
			}
			for _, q := range r.tick(january(1)).Generated {
				forecasts := make([]record.Record, entities)
				for i := range forecasts {
					f := r.forecast(q.ID, fmt.Sprint("entity-", i), chance.Float64())
					f.Cutoff = f.IssuedAt
					forecasts[i] = f
				}
				r.add(forecasts...)
			}
			r.tick(january(4))
			r.tick(january(5))
			var ticking, evaluating time.Duration
			var snapshot record.ID
			for b.Loop() {
				start := time.Now()
				snapshot = r.tick(r.now.AddDate(0, 0, 1)).Ranked[0].ID
				ticking, start = ticking+time.Since(start), time.Now()
				if n := must(eval.Evaluate(b.Context(), r.Snapshot(), eval.Spec{Rule: rules.BinaryBrierV1})).Counts.Scored; n != entities*questions {
					b.Fatalf("%d scored", n)
				}
				evaluating += time.Since(start)
			}
			b.ReportMetric(float64(ticking.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(ticking.Seconds()/evaluating.Seconds(), "evaluates/tick")
			b.ReportMetric(float64(len(must(r.Snapshot().Get(snapshot)).Data))/entities, "B/entity")
		})
	}
}
