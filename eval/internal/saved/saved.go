// Package saved keeps what results store apart from what the API returns.
package saved

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// As returns the body that holds figures in a method's stored form. It keeps
// the JSON keys that Stored has and no others, so that a public struct can gain
// a field, and a message can be reworded, without changing any result.
func As[Stored, Public any](figures Public) (record.Body, error) {
	text, err := json.Marshal(figures)
	if err != nil {
		return record.Body{}, err
	}
	var stored Stored
	if err := json.Unmarshal(text, &stored); err != nil {
		return record.Body{}, err
	}
	return record.NewBody(stored)
}

// Rule returns the rule whose descriptor has the pinned digest, from among a
// caller's own and those built in. Otherwise the error is [rules.ErrNotFound].
func Rule(name string, digest record.ID, own []rules.Rule) (rules.Rule, error) {
	detail := "is not built in"
	for _, rule := range slices.Concat(own, rules.Builtin()) {
		if rule.Descriptor.Digest() == digest {
			return rule, nil
		}
		if rule.Descriptor.Name == name {
			detail = "is here with another descriptor than the one pinned"
		}
	}
	return rules.Rule{}, fmt.Errorf("%w: %s %s", rules.ErrNotFound, name, detail)
}
