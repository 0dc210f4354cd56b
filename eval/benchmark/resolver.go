package benchmark

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// rest is how long a source is left alone after it failed, unless it said otherwise.
const rest = time.Hour

// A resolver works through one source's questions, for the length of one tick.
type resolver struct {
	*client
	lender store.Lender
	config Config
	report *Report

	last  resolve.Attempt // the source's last attempt over the network
	spent int             // its requests today, before this tick
}

// resolveDue makes an attempt at each question that is due and need not wait.
func resolveDue(ctx context.Context, lender store.Lender, config Config, docket *resolve.Docket, report *Report) error {
	due := slices.DeleteFunc(slices.Clone(docket.Generations), func(g *resolve.Generation) bool { return !g.Due(report.At) })
	// The questions that have waited longest go first, so that one series which breaks its source cannot hold up the rest.
	slices.SortStableFunc(due, func(a, b *resolve.Generation) int { return lastAttempt(a).At.Compare(lastAttempt(b).At) })
	resolvers := map[resolve.Source]*resolver{}
	for _, g := range due {
		source := g.Release.Template.Source
		if resolvers[source] == nil {
			resolvers[source] = &resolver{client: newClient(source, config, report.At), lender: lender, config: config, report: report}
			resolvers[source].recall(source, docket.Attempts)
		}
		if err := resolvers[source].resolve(ctx, g); err != nil {
			return fmt.Errorf("resolve %s: %w", g.Release.Key(), err)
		}
	}
	return nil
}

func lastAttempt(g *resolve.Generation) resolve.Attempt {
	if len(g.Attempts) == 0 {
		return resolve.Attempt{Status: resolve.NotPublished}
	}
	return g.Attempts[len(g.Attempts)-1]
}

func sameDay(a, b time.Time) bool { return record.Day(a.UTC().Date()) == record.Day(b.UTC().Date()) }

// recall takes from the log what earlier ticks asked of the source.
func (r *resolver) recall(source resolve.Source, attempts []resolve.Attempt) {
	type request struct {
		url string
		at  int64
	}
	today := map[request]bool{}
	for _, a := range attempts {
		if a.Source != source || a.ByHand {
			continue
		}
		r.last = a
		if sameDay(a.At, r.now) {
			for _, e := range a.Exchanges {
				today[request{e.URL, a.At.UnixMicro()}] = true
			}
		}
	}
	r.spent = len(today)
}

func (r *resolver) resolve(ctx context.Context, g *resolve.Generation) error {
	t, previous := g.Release.Template, lastAttempt(g)
	if content, ok := r.config.StooqFiles[t.Series]; ok && t.Source == resolve.Stooq {
		return r.fromFile(ctx, g, content)
	}
	if r.config.Offline {
		return nil
	}
	// The source is asked about a question once a day, unless it was down or had a rate limit.
	if sameDay(previous.At, r.now) && !previous.ByHand && !isTransient(previous.Status) && !r.config.Retry {
		r.stallIfFailed(g, previous.Status, previous.Detail)
		return nil
	}
	if status, detail := r.blockedReason(g.Release.Requests()); status != "" {
		r.stallIfFailed(g, status, detail)
		return nil
	}
	return r.fromNetwork(ctx, g)
}

// isTransient reports whether a status means that the whole source is unavailable for a while.
func isTransient(s resolve.Status) bool { return s == resolve.RateLimited || s == resolve.Unavailable }

// blockedReason says why requests cannot be sent now, if they cannot.
func (r *resolver) blockedReason(requests []string) (resolve.Status, string) {
	fresh := len(slices.DeleteFunc(requests, func(request string) bool { _, ok := r.cache[request]; return ok }))
	until := r.last.RetryAt
	if until.IsZero() {
		until = r.last.At.Add(rest)
	}
	excused := r.config.Retry && r.last.Status == resolve.Unavailable && len(r.cache) == 0
	switch {
	case r.needsKey && r.Key == "":
		return resolve.Refused, "no key was given"
	case isTransient(r.last.Status) && r.now.Before(until) && !excused:
		return r.last.Status, fmt.Sprintf("%s; not asked again before %s", r.last.Detail, until.Format(time.RFC3339))
	case r.PerDay > 0 && r.spent+len(r.cache)+fresh > r.PerDay:
		return resolve.RateLimited, fmt.Sprintf("the day's %d requests are spent", r.PerDay)
	}
	return "", ""
}

func (r *resolver) fromNetwork(ctx context.Context, g *resolve.Generation) error {
	var responses []resolve.Response
	for _, request := range g.Release.Requests() {
		response, err := r.get(ctx, request)
		if err != nil {
			return err
		}
		responses = append(responses, response)
		if !g.Release.Wants(responses...) {
			break
		}
	}
	a := g.Attempt(responses...)
	if isTransient(a.Status) && r.retryAt.After(a.RetryAt) {
		a.RetryAt = r.retryAt
	}
	r.last = a
	return r.file(ctx, g, a, responses)
}

func (r *resolver) fromFile(ctx context.Context, g *resolve.Generation, content []byte) error {
	hash := record.Sum(content)
	for _, a := range g.Attempts {
		if slices.ContainsFunc(a.Exchanges, func(e resolve.Exchange) bool { return e.Hash == hash }) {
			r.stallIfFailed(g, a.Status, a.Detail)
			return nil
		}
	}
	response := resolve.Response{Evidence: record.Evidence{Content: content, Source: "file:" + g.Release.Requests()[0], RetrievedAt: record.At(r.now)}}
	return r.file(ctx, g, g.Release.Attempt(response), []resolve.Response{response})
}

// file appends an attempt, with its evidence and any outcome, in one write.
func (r *resolver) file(ctx context.Context, g *resolve.Generation, a resolve.Attempt, responses []resolve.Response) error {
	var records []record.Record
	for _, response := range responses {
		if response.Failure == "" {
			records = append(records, response.Evidence)
		}
	}
	err := r.lender.Borrow(func(book *store.Book) error {
		return book.Write(ctx, func(b *store.Batch) error {
			if b.Recorded().Before(a.At) {
				return fmt.Errorf("the clock has gone back from %v to %v", a.At, b.Recorded())
			}
			state, err := b.Current(record.SlotOf(record.Outcome{Question: g.Question}))
			if err != nil {
				return err
			}
			entry, err := g.File(&a, state.Newest)
			if err != nil {
				return err
			}
			return addAll(b, append(records, entry...))
		})
	})
	if conflict, ok := errors.AsType[*store.ConflictError](err); ok && conflict.Kind == record.KindDocument {
		return nil // another tick made this attempt meanwhile
	}
	if err == nil {
		r.report.Attempts = append(r.report.Attempts, a)
		r.stallIfFailed(g, a.Status, a.Detail)
	}
	return err
}

func (r *resolver) stallIfFailed(g *resolve.Generation, status resolve.Status, detail string) {
	if status.Failed() {
		r.report.Stalled = append(r.report.Stalled, Stall{g.Release.Key(), g.Release.Template.Source, status, detail})
	}
}
