package study

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// A Forecaster answers tasks. It is called from several goroutines at once. Even with
// an error, it should return the cost and the replies that it has. The log keeps
// what it returns for ever, so that must hold no secret.
type Forecaster interface {
	Forecast(ctx context.Context, task Task) (Answer, error)
}

// A Builder makes the forecaster that an arm describes. Package llm has one for
// models, ensembles and endpoints.
type Builder func(Arm) (Forecaster, error)

// A Task is all that an arm is shown.
type Task struct {
	Question record.Question // binary or categorical; of its tags, only "category"
	Evidence []record.Evidence
	Cutoff   record.Time
	// Historical says that the answer may be public already, so the arm must look nothing up.
	Historical bool
	// MayOverlap says that several of the labels, or none, may come true, so a
	// distribution need not sum to 1. Prophet Arena's questions are like that.
	MayOverlap bool
}

// Uniform returns the output that favours no answer to the task.
func (t Task) Uniform() record.Output {
	if t.Question.Type == record.Binary {
		return record.Probability(0.5)
	}
	outcomes := len(t.Question.Labels)
	if t.MayOverlap {
		outcomes = max(outcomes, 2) // A lone label may happen or not.
	}
	d := make(record.Distribution, outcomes)
	for _, label := range t.Question.Labels {
		d[label] = 1 / float64(outcomes)
	}
	return d
}

// An Answer is what one attempt gave.
type Answer struct {
	Output    record.Output // a Probability, a Distribution or an Abstention
	Raw       record.Output // before calibration
	Rationale string
	// Fallback, if not empty, says that Output is only a default answer, and why.
	Fallback string
	// Searched says that it may have used information newer than the cutoff.
	Searched bool

	Cost         *float64          // in US dollars; nil is unknown, not free
	CostFloor    float64           // if Cost is nil, the part that is known
	CostComputed bool              // whether some of it comes from a price, and not from the provider
	Replies      []record.Evidence // as they came, with any secret removed
	Tags         record.Tags
}

// A CallError is a failure that tells the runner what to do next. Any other
// error fails the cell and is not retried.
type CallError struct {
	Status     int // the provider's, or 0
	Message    string
	Temporary  bool          // another attempt may succeed
	RetryAfter time.Duration // but no sooner than this
	Transport  bool          // no whole reply came; enough of these stop the run
	// Refused says that the account or the settings are at fault, as with a bad key,
	// no credit or an unknown model. The run stops, and the cell is not used up.
	// If it is Temporary too, as with a rate limit, the runner first waits a few times.
	Refused bool
}

// Error returns the status, if there is one, and the message.
func (e *CallError) Error() string {
	if e.Status == 0 {
		return e.Message
	}
	return fmt.Sprintf("status %d: %s", e.Status, e.Message)
}

// grace is how long a forecaster has to hand in what it has, once its context has ended.
const grace = 250 * time.Millisecond

// Ask puts a task to a forecaster as the runner does. It returns soon after ctx
// ends even if the forecaster does not, and makes an error of a panic, or of an
// answer that does not fit the question. With an error there is no output.
func Ask(ctx context.Context, f Forecaster, task Task) (Answer, error) {
	type reply struct {
		answer Answer
		err    error
	}
	replies := make(chan reply, 1)
	go func() {
		var r reply
		defer func() {
			if cause := recover(); cause != nil {
				r.err = fmt.Errorf("the forecaster panicked: %v", cause)
			}
			replies <- r
		}()
		r.answer, r.err = f.Forecast(ctx, task.clone())
	}()
	var r reply
	select {
	case r = <-replies:
	case <-ctx.Done():
		select {
		case r = <-replies:
		case <-time.After(grace):
			r.err = ctx.Err()
		}
	}
	if err := r.answer.storable(); err != nil {
		return Answer{}, fmt.Errorf("the answer cannot be kept: %w", err)
	}
	if r.err == nil {
		r.err = task.fits(r.answer)
	}
	if r.err != nil {
		r.answer.Output, r.answer.Raw, r.answer.Fallback = nil, nil, ""
	}
	return r.answer, r.err
}

func (t Task) clone() Task {
	t.Question.Labels, t.Question.Tags = slices.Clone(t.Question.Labels), maps.Clone(t.Question.Tags)
	t.Evidence = slices.Clone(t.Evidence)
	for i := range t.Evidence {
		t.Evidence[i].Content = slices.Clone(t.Evidence[i].Content)
	}
	return t
}

func (a Answer) storable() error {
	const maxTags = 200 // the runner adds its own
	if len(a.Tags) > maxTags {
		return fmt.Errorf("it has over %d tags", maxTags)
	}
	if known := a.knownCost(); !(known >= 0 && known <= maxDollars) {
		return fmt.Errorf("its cost, %v, is outside 0 to %v", known, maxDollars)
	}
	encoded, err := record.Encode(nil, record.Forecast{Question: record.ID{1}, Forecaster: "any", Output: a.Output, Raw: a.Raw, Tags: a.Tags})
	for i := 0; err == nil && i < len(a.Replies); i++ {
		encoded, err = record.Encode(encoded[:0], a.Replies[i])
	}
	return err
}

func (a Answer) knownCost() float64 {
	if a.Cost != nil {
		return *a.Cost
	}
	return a.CostFloor
}

func (t Task) fits(a Answer) error {
	if t.Historical && a.Searched {
		return &CallError{Message: "the forecaster searched the web for a historical question, so its answer is void"}
	}
	switch output := a.Output.(type) {
	case record.Abstention:
		return nil
	case record.Probability:
		if t.Question.Type == record.Binary {
			return nil
		}
	case record.Distribution:
		sum := 0.0
		for label, p := range output {
			sum += p
			if !slices.Contains(t.Question.Labels, label) {
				return fmt.Errorf("the answer has the label %.80q, which the question lacks", label)
			}
		}
		if math.Abs(sum-1) > 0.02+1e-9 && !t.MayOverlap && len(t.Question.Labels) > 1 {
			return fmt.Errorf("the answer's probabilities sum to %.4g", sum)
		}
		return nil
	}
	return fmt.Errorf("an output of type %T does not answer a %v question", a.Output, t.Question.Type)
}

// forecaster returns a baseline, or what build, which may be nil, makes of the arm.
func (a Arm) forecaster(build Builder) (f Forecaster, err error) {
	if a.free() {
		return baseline{a.Constant}, nil
	}
	if build != nil {
		f, err = build(a)
	}
	if err == nil && f == nil {
		err = errors.New("the builder gave no forecaster")
	}
	return f, err
}

// A baseline is a constant or uniform arm.
type baseline struct{ constant *float64 }

func (b baseline) Forecast(_ context.Context, task Task) (Answer, error) {
	answer := Answer{Output: task.Uniform(), Cost: new(0.0)}
	if b.constant != nil {
		answer.Output = record.Probability(*b.constant)
		if task.Question.Type != record.Binary {
			answer.Output = record.Abstention("a constant probability answers only binary questions")
		}
	}
	return answer, nil
}
