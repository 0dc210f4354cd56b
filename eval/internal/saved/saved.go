// Package saved keeps what results store apart from what the API returns.
package saved

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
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

// Changes says how the parameters and the methods of two results differ.
func Changes(before, after record.Result) []string {
	type fields = map[string]json.RawMessage
	was, _ := record.ReadBody[fields](before.Parameters) // Both are objects.
	is, _ := record.ReadBody[fields](after.Parameters)
	names := maps.Clone(was)
	maps.Copy(names, is)
	changes := []string{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if a, b := string(was[name]), string(is[name]); a != b {
			changes = append(changes, fmt.Sprintf("%s %s → %s", name, cmp.Or(a, "none"), cmp.Or(b, "none")))
		}
	}
	if was, is := before.Method, after.Method; was != is {
		changes = append(changes, fmt.Sprintf("method %s → %s", was, is))
	}
	if len(changes) == 0 && before.Descriptor != after.Descriptor {
		changes = append(changes, "the rules have one name and different descriptors")
	}
	return changes
}
