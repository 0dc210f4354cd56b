package eval_test

import (
	"crypto/sha256"
	"encoding/asn1"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// A mess is a log that gains a random write every few hours: anything that can bear on an old row.
type mess struct {
	*diary
	random              *rand.Rand
	meanings, forecasts []record.ID
	chains              []record.ID // the first record of each
	serial              int
}

func oneOf[T any](m *mess, choices ...T) T { return choices[m.random.IntN(len(choices))] }

// nearby returns no time, or one within a few days of the present.
func (m *mess) nearby() record.Time {
	if m.random.IntN(5) == 0 {
		return record.Time{}
	}
	return record.At(m.now.Add(time.Duration(m.random.IntN(120)-30) * time.Hour))
}

// vary changes a record, and keeps its slot.
func (m *mess) vary(r record.Record) record.Record {
	m.serial++
	tags := oneOf(m, nil, record.Tags{"kind": "a"}, record.Tags{"kind": "b"})
	switch r := r.(type) {
	case record.Question:
		r.Text, r.Tags, r.Cluster = fmt.Sprint(m.serial), tags, oneOf(m, "", "c")
		r.Deadline, r.GradingDeadline = m.nearby(), m.nearby()
		return r
	case record.Forecast:
		r.Tags, r.Family = tags, oneOf(m, "", "", fmt.Sprint("family", m.serial%20))
		_, areQuantiles := r.Output.(record.Quantiles)
		r.Output = record.Probability(m.random.Float64())
		if areQuantiles {
			r.Output = record.Quantiles{Levels: []float64{0.25, 0.5, 0.75}, Values: []float64{0, m.random.Float64(), 2}}
		}
		return r
	case record.Outcome:
		r.Answer, r.KnownAt = oneOf[record.Answer](m, record.Yes, record.No, record.Annulled), m.nearby()
		r.ClosedAt = record.At(m.now)
		return r
	}
	return r
}

func (m *mess) add(r record.Record) record.ID { return must(m.Append(m.Context(), r))[0].ID }

func (m *mess) forecast(question record.ID) record.Record {
	return m.vary(record.Forecast{
		Question: question, Forecaster: oneOf(m, "f", "g", "h"), Run: oneOf(m, "", "study"),
		IssuedAt: record.At(m.now.Add(time.Duration(m.serial) * time.Second)), Output: oneOf[record.Output](m, nil, nil, record.Quantiles{}),
	})
}

func (m *mess) step() {
	m.now = m.now.Add(5 * time.Hour)
	switch choice := m.random.IntN(20); {
	case choice < 2 || len(m.meanings) == 0:
		id := m.add(m.vary(record.Question{Key: fmt.Sprint(m.serial), Type: oneOf(m, record.Binary, record.Binary, record.Numeric)}))
		m.meanings, m.chains = append(m.meanings, id), append(m.chains, id)
	case choice < 8 || len(m.forecasts) == 0:
		id := m.add(m.forecast(oneOf(m, m.meanings...)))
		m.forecasts, m.chains = append(m.forecasts, id), append(m.chains, id)
	case choice < 10:
		outcome := record.Outcome{Question: oneOf(m, m.meanings...)}
		if must(m.Snapshot().Current(record.SlotOf(outcome))).Value == nil {
			m.chains = append(m.chains, m.add(m.vary(outcome)))
		}
	case choice < 16:
		m.correct(must(m.Snapshot().StateOf(oneOf(m, m.chains...))))
	case choice < 18:
		m.stamp()
	case choice < 19:
		m.document("study-cell-v1", map[string]any{}, oneOf(m, m.forecasts...))
	default:
		m.document("study-protocol-v1", map[string]any{
			"protocol":  map[string]any{"name": "study", "arms": []any{map[string]any{"name": oneOf(m, "f", "g")}}},
			"questions": []any{map[string]any{"id": oneOf(m, m.meanings...)}},
		})
	}
}

func (m *mess) correct(state store.State) {
	c := record.Withdraw(state.Newest, "r")
	if m.random.IntN(4) > 0 {
		c.Replacement = m.vary(state.Value)
		c.NewMeaning = state.Value.Kind() == record.KindQuestion && m.random.IntN(2) == 0
	}
	if id := m.add(c); c.NewMeaning {
		m.meanings = append(m.meanings, id)
	}
}

func (m *mess) document(kind string, body map[string]any, references ...record.ID) {
	m.serial++
	m.add(record.Document{Type: kind, Key: fmt.Sprint(m.serial), Body: must(record.NewBody(body)), References: references})
}

// stamp covers the log, or all but its last few records, with a token that nobody has signed.
func (m *mess) stamp() {
	prefix := must(m.Snapshot().First(m.Snapshot().Size() - oneOf[int64](m, 0, 0, 9)).Prefix())
	checkpoint := proof.Checkpoint{Origin: "mess", Prefix: prefix}.String()
	digest := sha256.Sum256([]byte(checkpoint))
	type imprint struct {
		Algorithm int
		Digest    []byte
	}
	info := must(asn1.Marshal(struct {
		Version, Policy int
		Imprint         imprint
		Serial          int
		Time            time.Time `asn1:"generalized"`
	}{Imprint: imprint{Digest: digest[:]}, Time: m.now.UTC()}))
	type content struct {
		Type asn1.ObjectIdentifier
		Info []byte `asn1:"explicit,tag:0"`
	}
	type signed struct {
		Version, Digests int
		Content          content
	}
	token := must(asn1.Marshal(struct {
		Type   asn1.ObjectIdentifier
		Signed signed `asn1:"explicit,tag:0"`
	}{asn1.ObjectIdentifier{1, 2}, signed{Content: content{asn1.ObjectIdentifier{1, 2}, info}}}))
	m.document("time-stamp-v1", map[string]any{"checkpoint": checkpoint, "token": token})
}

// pad adds so many forecasts on a few questions that the log gains whole stretches and blocks.
func (m *mess) pad() {
	var records []record.Record
	for range 3 {
		q := m.vary(record.Question{Key: fmt.Sprint(m.serial)})
		m.meanings, m.chains = append(m.meanings, q.ID()), append(m.chains, q.ID())
		records = append(records, q)
		for range 1500 {
			records = append(records, m.forecast(q.ID()))
		}
		m.chains = append(m.chains, records[len(records)-1].ID())
	}
	must(m.Append(m.Context(), records...))
}

func (m *mess) spec() eval.Spec {
	return oneOf(m,
		lenient, lenient, strict,
		eval.Spec{Waive: rules.Waivable, AcceptLateCorrections: true},
		eval.Spec{Waive: rules.Waivable, Method: "evaluation-v1"},
		eval.Spec{Waive: rules.Waivable, Rule: rules.WISV1},
		eval.Spec{Waive: rules.Waivable, FitRule: true},
		eval.Spec{Waive: rules.Waivable, AsOf: june(6), Balance: "cluster"},
		eval.Spec{Waive: rules.Waivable, Cohort: eval.Cohort{Tags: record.Tags{"kind": "a"}}},
		eval.Spec{Waive: rules.Waivable, Cohort: eval.Cohort{ProspectiveOnly: true, KnownFrom: june(3)}},
		eval.Spec{Waive: rules.Waivable, Cohort: eval.Cohort{FirstResolved: 2}},
	)
}

// A wholeRow is all that a report holds of a forecast, in a form that does not depend on how authors are numbered.
type wholeRow struct {
	rowset.Row
	forecast record.ID
	version  rowset.Version
}

func rowsOf(r *eval.Report) (rows []wholeRow) {
	set := r.Judged
	for _, row := range slices.Concat(set.Rows, set.Outside) {
		whole := wholeRow{row, set.Forecast(&row).ID(), set.Version(&row)}
		whole.Author = 0
		rows = append(rows, whole)
	}
	return rows
}

func isSame(a, b *eval.Report) bool {
	return a.ID() == b.ID() && a.RuleFitted == b.RuleFitted && len(a.Judged.Authors) == len(b.Judged.Authors) && slices.Equal(rowsOf(a), rowsOf(b))
}

// Most steps go forward under one spec, as a season does. Some go back, or change the spec.
func TestReevaluatingGivesWhatEvaluatingDoes(t *testing.T) {
	witnessed := 0
	for seed := range uint64(40) {
		m := &mess{diary: newDiary(t), random: rand.New(rand.NewPCG(seed, 27))}
		m.now = june(1).Earliest()
		isLarge := seed == 0
		spec := m.spec()
		var last *eval.Report
		for step := range 70 {
			if isLarge && (step == 45 || step == 60) {
				m.pad()
			}
			m.step()
			log := m.Snapshot()
			switch m.random.IntN(12) {
			case 0:
				spec = m.spec()
			case 1:
				log = log.First(m.random.Int64N(log.Size()))
			case 2, 3:
				continue
			}
			want := must(eval.Evaluate(t.Context(), log, spec))
			got := must(eval.Reevaluate(t.Context(), last, log, spec))
			if !isSame(got, want) {
				t.Fatalf("seed %d, step %d, %+v:\ngot  %v\nwant %v", seed, step, spec, got.Counts, want.Counts)
			}
			witnessed += got.Counts.Witnessed
			last = got
		}
	}
	if witnessed == 0 {
		t.Error("no time-stamp counted, so the test shows nothing about them")
	}
}

func TestReevaluatingScoresOnlyWhatChanged(t *testing.T) {
	var calls atomic.Int64
	counted := rules.BinaryBrierV1
	counted.Loss = func(o record.Output, a record.Answer) float64 {
		calls.Add(1)
		return rules.BinaryBrierV1.Loss(o, a)
	}
	spec := eval.Spec{Rule: counted}
	snow := rain
	snow.Key = "snow"
	onSnow := says("f", 0.3)
	onSnow.Question = snow.ID()
	d := newDiary(t).on(1, rain, snow, bad, says("g", 0.2), onSnow).on(21, yes)
	before := d.evaluate(spec)
	held := rowsOf(before)

	d.on(22, record.Outcome{Question: snow.ID(), Answer: record.No, KnownAt: june(20)})
	calls.Store(0)
	after := must(eval.Reevaluate(t.Context(), before, d.Snapshot(), spec))
	if calls.Load() != 1 || after.Counts.Scored != 3 {
		t.Errorf("%d losses were computed for %d scored rows", calls.Load(), after.Counts.Scored)
	}
	if !slices.Equal(rowsOf(before), held) {
		t.Error("the earlier report has changed")
	}

	another := newDiary(t).on(1, rain, snow, says("f", 0.9), says("g", 0.9), onSnow).on(21, yes)
	if got := must(eval.Reevaluate(t.Context(), before, another.Snapshot(), spec)); got.ID() != another.evaluate(spec).ID() {
		t.Error("rows were taken from another log")
	}
}
