package analysis

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// RequestOf returns the request that a saved result pins, with the methods that it
// was saved by, and the ID of its evaluation. Its rule must be built in or among own.
//
// The error is [record.ErrNewerVersion] for a method that this release lacks, and
// [rules.ErrNotFound] for an unknown rule, or another descriptor under a known name.
func RequestOf(log store.Snapshot, saved record.Result, own ...rules.Rule) (r Request, evaluation record.ID, err error) {
	if eval.IsEvaluation(saved) {
		r.Evaluation, err = eval.SpecOf(saved, own...)
		return r, saved.ID(), err
	}
	m, isKnown := methodNamed(saved.Method)
	if !isKnown {
		return r, evaluation, fmt.Errorf("method %q: %w", saved.Method, record.ErrNewerVersion)
	}
	r.Method = m.Name
	if r.Analysis, err = readParameters(m.blank, saved.Parameters); err != nil {
		return r, evaluation, fmt.Errorf("the parameters (%w): %w", err, record.ErrNewerVersion)
	}
	if m.Digest() != saved.Descriptor {
		return r, evaluation, fmt.Errorf("%w: %s is here with another descriptor than the one pinned", rules.ErrNotFound, m.Name)
	}
	if len(saved.References) != 1 {
		return r, evaluation, errors.New("an analysis names one evaluation")
	}
	evaluation = saved.References[0]
	evaluated, err := store.Load[record.Result](log, evaluation)
	if err == nil {
		r.Evaluation, err = eval.SpecOf(evaluated, own...)
	}
	return r, evaluation, err
}

// pin returns a record that holds only the method and a spec's parameters.
func (m method) pin(spec Spec) (record.Result, error) {
	parameters, err := writeParameters(spec)
	return record.Result{Method: m.Name, Descriptor: m.Digest(), Parameters: parameters}, err
}

// An auditedSpec is the stored form of [AuditSpec.Of].
type auditedSpec struct {
	Method     string      `json:"method"`
	Parameters record.Body `json:"parameters"`
}

// writeParameters gives a spec its stored keys. There the first tag is "tag", and
// the others are "then_by", with commas between.
func writeParameters(spec Spec) (record.Body, error) {
	body, err := record.NewBody(spec)
	if err != nil {
		return body, err
	}
	fields, _ := record.ReadBody[map[string]any](body) // Every spec is an object.
	if tags := (Request{Analysis: spec}).View().Tags; fields["tags"] != nil {
		delete(fields, "tags")
		fields["tag"] = tags[0]
		if len(tags) > 1 {
			fields["then_by"] = strings.Join(tags[1:], ",")
		}
	}
	if audit, isAudit := spec.(AuditSpec); isAudit && audit.Of != nil {
		m, errMethod := methodOf(audit.Of, "")
		parameters, err := writeParameters(audit.Of)
		if err := cmp.Or(errMethod, err); err != nil {
			return body, err
		}
		fields["of"] = auditedSpec{kindOf(m.Name), parameters}
	}
	return record.NewBody(fields)
}

// readParameters undoes [writeParameters]. A key that the spec lacks is an error.
func readParameters(blank Spec, body record.Body) (Spec, error) {
	fields, err := record.ReadBody[map[string]any](body)
	if err != nil {
		return nil, err
	}
	var nested struct {
		Tag    string       `json:"tag"`
		ThenBy string       `json:"then_by"`
		Of     *auditedSpec `json:"of"`
	}
	if !ledger.ReadSome(body, &nested) {
		return nil, errors.New("a tag is not text")
	}
	maps.DeleteFunc(fields, func(key string, _ any) bool { return key == "tag" || key == "then_by" || key == "of" })
	if tags := append([]string{nested.Tag}, strings.Split(nested.ThenBy, ",")...); nested.Tag+nested.ThenBy != "" {
		fields["tags"] = slices.DeleteFunc(tags, func(name string) bool { return name == "" })
	}
	text, _ := json.Marshal(fields) // They were read from JSON.
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	value := reflect.New(reflect.TypeOf(blank))
	err = decoder.Decode(value.Interface())
	spec, _ := value.Elem().Interface().(Spec)
	audit, isAudit := spec.(AuditSpec)
	if err != nil || !isAudit || nested.Of == nil {
		return spec, err
	}
	i := slices.IndexFunc(newest, func(m method) bool { return kindOf(m.Name) == nested.Of.Method })
	if i < 0 {
		return nil, fmt.Errorf("%q is no analysis", nested.Of.Method)
	}
	audit.Of, err = readParameters(newest[i].blank, nested.Of.Parameters)
	return audit, err
}
