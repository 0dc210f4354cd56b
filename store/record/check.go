package record

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"
)

// Limits on one record.
const (
	MaxSize   = 16 << 20 // bytes in its encoding
	MaxLabels = 10_000   // labels in a question, distribution or outcome

	maxText       = 1 << 20 // bytes in a text, such as a question's or a reason
	maxName       = 4096    // bytes in a key, name, label or tag
	maxTags       = 256
	maxReferences = 1 << 18
)

type presence bool

const (
	required presence = true
	optional presence = false
)

// A checker keeps the first fault found in a record.
type checker struct {
	fault error
}

func (c *checker) fail(field, format string, args ...any) {
	if c.fault == nil {
		c.fault = fmt.Errorf("%s %w", field, fmt.Errorf(format, args...))
	}
}

func (c *checker) verdict(kind Kind) error {
	if c.fault == nil {
		return nil
	}
	return invalid(kind, c.fault)
}

func invalid(kind Kind, fault error) error { return fmt.Errorf("%w: %v: %w", ErrInvalid, kind, fault) }

func (c *checker) text(field, s string) { c.bounded(field, s, maxText) }

func (c *checker) name(field, s string, p presence) {
	if s != "" || p == required {
		c.given(field, s)
	}
}

func (c *checker) given(field, s string) {
	if s == "" {
		c.fail(field, "is required")
	}
	c.bounded(field, s, maxName)
}

func (c *checker) bounded(field, s string, limit int) {
	switch {
	case s == "":
	case len(s) > limit:
		c.fail(field, "has %d bytes, over the limit of %d", len(s), limit)
	case !utf8.ValidString(s):
		c.fail(field, "is not valid UTF-8")
	}
}

func (c *checker) count(field string, n, limit int) {
	if n > limit {
		c.fail(field, "has %d entries, over the limit of %d", n, limit)
	}
}

func (c *checker) labels(field string, labels []string) {
	if len(labels) == 0 {
		return
	}
	c.count(field, len(labels), MaxLabels)
	sorted := slices.Sorted(slices.Values(labels))
	for i, label := range sorted {
		c.name("a label", label, required)
		if i > 0 && label == sorted[i-1] {
			c.fail(field, "has %q twice", label)
		}
	}
}

func (c *checker) tags(tags Tags) {
	if len(tags) == 0 {
		return // starting on a map costs more than the rest of a plain record's checks
	}
	c.count("tags", len(tags), maxTags)
	for name, value := range tags {
		c.name("a tag's name", name, required)
		c.name("a tag's value", value, required)
	}
}

func (c *checker) id(field string, id ID) {
	if id.IsZero() {
		c.fail(field, "is required (if it came from a record's ID method, that record is invalid)")
	}
}

func (c *checker) ids(field string, ids []ID) {
	if len(ids) == 0 {
		return
	}
	c.count(field, len(ids), maxReferences)
	if slices.Contains(ids, ID{}) {
		c.fail(field, "holds a zero ID")
	}
}

func (c *checker) time(field string, t Time) {
	if t.precision() == outOfRange {
		c.fail(field, "is outside the years 1 to 9999")
	}
}

func (c *checker) finite(field string, x float64) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		c.fail(field, "%v is not a finite number", x)
	}
}

func (c *checker) probability(p float64) {
	if math.IsNaN(p) || p < 0 || p > 1 {
		c.fail("probability", "%v is outside [0, 1]", p)
	}
}

func oneOf[T ~string](c *checker, field string, value T, allowed ...T) {
	if !slices.Contains(allowed, value) {
		c.fail(field, "%.80q is not one of %q", string(value), slices.Clone(allowed))
	}
}
