package audit

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/rules"
)

// A Choice is a field of a spec that does not have its default value.
type Choice[Spec any] struct {
	Key     string // in JSON
	Without Spec   // the spec with the default in its place
}

// Choices returns those that a spec has made. It finds them by reflection, so that
// a new field is audited without new code. A field with the tag audit:"-" is
// none: it says what the result is about, or has an alternative of its own.
func Choices[Spec any](spec Spec) (choices []Choice[Spec]) {
	value := reflect.ValueOf(spec)
	for _, field := range reflect.VisibleFields(value.Type()) {
		if field.Anonymous || !field.IsExported() || field.Tag.Get("audit") == "-" || value.FieldByIndex(field.Index).IsZero() {
			continue
		}
		changed := reflect.New(value.Type()).Elem()
		changed.Set(value)
		changed.FieldByIndex(field.Index).SetZero()
		without, _ := reflect.TypeAssert[Spec](changed)
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		choices = append(choices, Choice[Spec]{cmp.Or(key, field.Name), without})
	}
	return choices
}

// Undo returns the way to take one of an evaluation's choices back on the rows in
// hand. It is nil if there is none, and the log must then be judged again.
func Undo(key string) func(*rowset.Set) *rowset.Set {
	switch key {
	case "waive":
		return (*rowset.Set).Unwaived
	case "cluster_tag":
		return (*rowset.Set).WithOwnClusters
	case "also_cluster":
		return (*rowset.Set).WithoutAlsoClusters
	}
	return nil
}

// Sister returns the built-in rule that could as well have scored the same forecasts, if there is one.
func Sister(rule rules.Rule) (rules.Rule, bool) {
	for _, pair := range [][2]rules.Rule{
		{rules.BinaryBrierV1, rules.BinaryLogV1},
		{rules.CategoricalBrierV1, rules.CategoricalLogV1},
		{rules.WISV1, rules.LogWISV1},
		{rules.CRPSV1, rules.LogCRPSV1},
		{rules.AbsoluteErrorV1, rules.SquaredErrorV1},
	} {
		for i, own := range pair {
			if own.Descriptor == rule.Descriptor {
				return pair[1-i], true
			}
		}
	}
	return rules.Rule{}, false
}
