package study

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/scorebook/scorebook/eval/internal/strict"
)

const (
	maxArms      = 64
	maxMembers   = 16
	maxQuestions = 50_000
	maxEvidence  = 256 << 10 // bytes for one question
	maxDollars   = 1e6
	maxWait      = time.Hour
)

var (
	namePattern = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._:/+-]*$`)
	envPattern  = regexp.MustCompile(`^([A-Z_][A-Z0-9_]{0,63})?$`)
)

const nameRule = "must be 1 to 100 letters, digits and . _ : / + -, with no space, and begin with a letter or digit"

// A checker validates the parts of a protocol. Each method takes the path of its part, such as arms[0].model.
type checker struct{ strict.Checker }

func within[N cmp.Ordered](c *checker, field string, n, low, high N) {
	c.Need(n >= low && n <= high, field, "%v is outside %v to %v", n, low, high)
}

// normal returns the protocol as it will be run, with its defaults filled in.
func (p Protocol) normal() (Protocol, error) {
	l := &p.Limits
	l.Concurrency, l.TransportErrors = cmp.Or(l.Concurrency, 4), cmp.Or(l.TransportErrors, 3)
	l.Timeout, l.Backoff = cmp.Or(l.Timeout, 2*time.Minute), cmp.Or(l.Backoff, time.Second)
	if p.Mode == Historical {
		p.IssuedAt, p.Arms = cmp.Or(p.IssuedAt, p.Cutoff), slices.Clone(p.Arms)
		for i := range p.Arms {
			p.Arms[i].stopSearch()
		}
	}
	var c checker
	c.protocol(p)
	return p, c.Err
}

func (a *Arm) stopSearch() {
	offline := func(m Model) Model {
		m.Search, m.Name = false, strings.ReplaceAll(m.Name, ":online", "")
		return m
	}
	if a.Model != nil {
		a.Model = new(offline(*a.Model))
	}
	a.Ensemble = slices.Clone(a.Ensemble)
	for i, m := range a.Ensemble {
		a.Ensemble[i] = offline(m)
	}
}

func (c *checker) protocol(p Protocol) {
	historical := p.Mode == Historical
	c.Need(isName(p.Name), "name", nameRule)
	c.Need(historical || p.Mode == Prospective, "mode", "must be prospective or historical")
	c.Need(!historical || !p.Cutoff.IsZero(), "cutoff", "is required in a historical study")
	c.Need(historical || p.IssuedAt.IsZero(), "issued_at", "is only for a historical study")
	c.Need(!historical || !p.Cutoff.Latest().After(p.IssuedAt.Latest()), "issued_at", "%v is before the cutoff, %v", p.IssuedAt, p.Cutoff)
	c.Need(len(p.Arms) > 0 && len(p.Arms) <= maxArms, "arms", "must hold from 1 to %d arms", maxArms)
	named, paid := map[string]bool{}, false
	for i, a := range p.Arms {
		at := fmt.Sprintf("arms[%d]", i)
		c.arm(at, a)
		c.Need(!named[a.Name], at+".name", "%q names two arms", a.Name)
		named[a.Name] = true
		paid = paid || (!a.free() && len(a.Custom) == 0)
		if historical && !a.free() {
			c.Need(!a.TrainingCutoff.IsZero(), at+".training_cutoff", "is required in a historical study")
			c.Need(a.TrainingCutoff.Latest().Before(p.IssuedAt.Earliest()), at+".training_cutoff",
				"%v does not precede the simulated issue time, %v: the arm may know the outcomes", a.TrainingCutoff, p.IssuedAt)
			c.Need(a.TrainingSource != "", at+".training_source", "is required in a historical study: say where the training cutoff is documented")
		}
	}
	c.Need(named[p.Baseline], "baseline", "must name one of the arms")
	c.limits(p.Limits, paid)
	c.evidence(p)
}

func (c *checker) limits(l Limits, paid bool) {
	within(c, "limits.budget_usd", l.Budget, 0, maxDollars)
	c.Need(l.Budget > 0 || !paid, "limits.budget_usd", "is required when an arm calls a model or an endpoint")
	within(c, "limits.reserve_usd", l.Reserve, 0, l.Budget)
	c.Need(inNanos(l.Reserve) > 0 || l.Budget == 0, "limits.reserve_usd", "is required with a budget: give the most that one attempt should cost")
	within(c, "limits.concurrency", l.Concurrency, 1, 256)
	within(c, "limits.per_minute", l.PerMinute, 0, 1_000_000)
	within(c, "limits.timeout", l.Timeout, time.Millisecond, maxWait)
	within(c, "limits.retries", l.Retries, 0, 10)
	within(c, "limits.backoff", l.Backoff, time.Millisecond, maxWait)
	within(c, "limits.transport_errors", l.TransportErrors, 1, 1000)
}

func (c *checker) evidence(p Protocol) {
	sizes := map[string]int{}
	for i, e := range p.Evidence {
		at := fmt.Sprintf("evidence[%d]", i)
		sizes[e.Question] += len(e.Text)
		c.Need(e.Question != "", at+".question", "is required")
		c.Need(e.Text != "", at+".text", "is empty")
		c.Need(sizes[e.Question] <= maxEvidence, at, "takes the question's evidence over the limit of %d KiB", maxEvidence>>10)
		c.Need(utf8.ValidString(e.Text), at, "is not UTF-8 text")
		c.Need(p.Mode != Historical || !e.RetrievedAt.IsZero(), at+".retrieved_at", "is required in a historical study")
		c.Need(p.Cutoff.IsZero() || !e.RetrievedAt.Latest().After(p.Cutoff.Latest()), at+".retrieved_at", "%v is after the cutoff, %v", e.RetrievedAt, p.Cutoff)
	}
}

// Validate reports the first fault in the arm's settings, and names the field.
func (a Arm) Validate() error {
	var c checker
	c.arm("", a)
	return c.Err
}

// Validate reports the first value that is out of range.
func (cal Calibration) Validate() error {
	var c checker
	c.calibration("calibration", cal)
	return c.Err
}

func (c *checker) arm(at string, a Arm) {
	c.Need(isName(a.Name), at+".name", nameRule)
	c.Need(a.Family == "" || isName(a.Family), at+".family", nameRule)
	kinds := []bool{a.Model != nil, len(a.Ensemble) > 0, a.Endpoint != nil, a.Constant != nil, a.Uniform, len(a.Custom) > 0}
	kinds = slices.DeleteFunc(kinds, func(set bool) bool { return !set })
	c.Need(len(kinds) == 1, cmp.Or(at, "arm"), "needs exactly one of model, ensemble, endpoint, constant, uniform and custom")
	c.Need(len(a.Ensemble) <= maxMembers, at+".ensemble", "is over the limit of %d models", maxMembers)
	for i, m := range a.Ensemble {
		c.model(fmt.Sprintf("%s.ensemble[%d]", at, i), m)
	}
	switch {
	case a.Model != nil:
		c.model(at+".model", *a.Model)
	case a.Endpoint != nil:
		c.address(at+".endpoint", a.Endpoint.URL, "token_env", a.Endpoint.TokenEnv)
	case a.Constant != nil:
		within(c, at+".constant", *a.Constant, 0, 1)
	}
	if a.Calibration != nil {
		c.Need(a.Model != nil || len(a.Ensemble) > 0, at+".calibration", "is only for a model or an ensemble: any other answer may be calibrated already")
		c.calibration(at+".calibration", *a.Calibration)
	}
}

func (c *checker) model(at string, m Model) {
	c.Need(m.Name != "" && len(m.Name) <= 200, at+".name", "is required, and may have at most 200 bytes")
	c.address(at, m.URL, "key_env", m.KeyEnv)
	c.Need(!m.Search || !m.Plain, at+".search", "cannot be used together with plain")
	c.Need(m.Dialect == "" || m.Dialect == OpenAI || m.Dialect == OpenRouter, at+".dialect", "must be openai or openrouter")
	if m.Price != nil {
		within(c, at+".price_per_million.input", m.Price.Input, 0, maxDollars)
		within(c, at+".price_per_million.output", m.Price.Output, 0, maxDollars)
		c.Need((m.Price.Input > 0) == (m.Price.Output > 0), at+".price_per_million", "needs both input and output, or 0 for both if the model is free")
	}
	within(c, at+".max_tokens", m.MaxTokens, 0, 1_000_000)
	if m.Temperature != nil {
		within(c, at+".temperature", *m.Temperature, 0, 2)
	}
	if m.Weight != nil {
		within(c, at+".weight", *m.Weight, 1e-6, 1e6)
	}
}

// address checks a URL and the name of a variable. It quotes neither, since either may be a secret that was put in the wrong place.
func (c *checker) address(at, address, envField, env string) {
	u, err := url.Parse(address)
	web := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
	c.Need(web, at+".url", "must begin with http:// or https:// and a host")
	c.Need(!web || u.User == nil && !strings.ContainsAny(address, "?#"), at+".url", "must hold no password or query, as the log would keep it for ever: use %s", envField)
	c.Need(envPattern.MatchString(env), at+"."+envField, "must be the name of an environment variable, in capitals, and not the secret itself")
}

func (c *checker) calibration(at string, cal Calibration) {
	within(c, at+".base", cal.Base, 0, 1)
	within(c, at+".slope", cal.Slope, 0, 0.5)
	c.Need(cal.Base+2*cal.Slope <= 1+1e-9, at, "base + 2 × slope is over 1, which would turn a more confident forecast into a less confident one")
	for _, name := range slices.Sorted(maps.Keys(cal.Categories)) {
		own, at := cal.Categories[name], at+".categories."+name
		c.Need(len(own.Categories) == 0, at, "cannot have categories of its own")
		if c.Err == nil {
			c.calibration(at, own)
		}
	}
}

func isName(s string) bool { return utf8.RuneCountInString(s) <= 100 && namePattern.MatchString(s) }
