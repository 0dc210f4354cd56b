// Package reply reads a forecast out of what a model or an endpoint said.
package reply

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/store/record"
)

const (
	maxCandidates = 500 // each may be scanned to the end of the text
	sumSlack      = 0.1 + 1e-9
)

var objectStart = regexp.MustCompile(`\{\s*"`)

// A Forecast is what a reply says.
type Forecast struct {
	Output    record.Output
	Rationale string
}

// Sums says what to do if the labels' probabilities do not sum to 1.
// If a question has only one label, its probability is always kept as it is.
type Sums int

const (
	// NearOne scales a sum from 0.9 to 1.1, and refuses any other.
	NearOne Sums = iota
	// MayOverlap scales a sum from 0.9 to 1.1, unless the reply says "exclusive": false. It keeps any other as it is.
	MayOverlap
	// AnyPositive scales any positive sum, as Prophet Arena's grader does, so 70 and 30 will do.
	AnyPositive

	asGiven
)

type fields = map[string]json.RawMessage

// Read finds the last forecast in text, which may wrap its JSON in prose or fences.
func Read(text string, q record.Question, sums Sums) (f Forecast, err error) {
	if i := strings.LastIndex(text, "</think>"); i >= 0 {
		text = text[i:]
	}
	object, whole, err := lastObject(text, q)
	if err != nil {
		return f, err
	}
	_ = json.Unmarshal(object["rationale"], &f.Rationale) // a forecast stands without one
	var reason string
	if json.Unmarshal(object["abstain"], &reason) == nil && reason != "" || string(object["abstain"]) == "true" {
		f.Output = record.Abstention(fmt.Sprintf("%.2000s", reason))
		return f, nil
	}
	single, many := object["p_yes"], object["probabilities"]
	if single == nil {
		single = object["probability"]
	}
	if sums == MayOverlap && string(object["exclusive"]) == "false" {
		sums = asGiven
	}
	if many == nil && single == nil {
		many = whole
	}
	// Like Prophet Arena's client, this prefers the list.
	if many != nil {
		f.Output, err = readMany(many, q, sums)
	}
	if many == nil || (err != nil && single != nil && q.Type == record.Binary) {
		f.Output, err = readSingle(single, q)
	}
	return f, err
}

func lastObject(text string, q record.Question) (found fields, whole json.RawMessage, err error) {
	for range maxCandidates {
		at := objectStart.FindStringIndex(text)
		if at == nil {
			if found == nil {
				err = errors.New("it holds no JSON object with a forecast")
			}
			return found, whole, err
		}
		text = text[at[0]:]
		var object fields
		decoder, length := json.NewDecoder(strings.NewReader(text)), 1
		if decoder.Decode(&object) == nil {
			maps.DeleteFunc(object, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
			if isForecast(object, q) {
				length = int(decoder.InputOffset())
				found, whole = object, json.RawMessage(text[:length])
			}
		}
		text = text[length:]
	}
	return nil, nil, fmt.Errorf("it holds over %d JSON objects", maxCandidates)
}

func isForecast(object fields, q record.Question) bool {
	if object["market"] != nil { // one item of a list that is broken
		return false
	}
	if slices.ContainsFunc([]string{"probabilities", "p_yes", "probability", "abstain"}, func(name string) bool { return object[name] != nil }) {
		return true
	}
	if q.Type == record.Binary {
		q.Labels = yesNo
	}
	for label := range object {
		if _, err := match(label, q); err != nil && !errors.Is(err, ErrAmbiguous) {
			return false
		}
	}
	return len(object) > 0
}

var yesNo = []string{"Yes", "No"}

func readSingle(value json.RawMessage, q record.Question) (record.Output, error) {
	p, err := number(value, 1)
	if err != nil {
		return nil, err
	}
	if q.Type == record.Binary {
		return record.Probability(p), nil
	}
	if len(q.Labels) == 1 {
		return record.Distribution{q.Labels[0]: p}, nil
	}
	yes, hasYes := q.MatchLabel("yes")
	no, hasNo := q.MatchLabel("no")
	if !hasYes || !hasNo || len(q.Labels) != 2 {
		return nil, errors.New("it gives one probability, and does not say of which outcome")
	}
	return record.Distribution{yes: p, no: 1 - p}, nil
}

// readMany returns a distribution in which a label left out has 0.
func readMany(value json.RawMessage, q record.Question, sums Sums) (record.Output, error) {
	if q.Type == record.Binary {
		q.Labels = yesNo
	}
	if len(q.Labels) == 1 {
		sums = asGiven
	}
	most := 1.0
	if sums == AnyPositive {
		most = 1e9
	}
	given, err := entries(value)
	if err != nil {
		return nil, errors.New("its probabilities are neither an object of labels nor a list of markets")
	}
	d, sum := record.Distribution{}, 0.0
	for _, e := range given {
		label, err := match(e.Market, q)
		if err != nil {
			return nil, err
		}
		if _, twice := d[label]; twice {
			return nil, fmt.Errorf("%w: two of its labels stand for %q", ErrAmbiguous, label)
		}
		if d[label], err = number(e.Probability, most); err != nil {
			return nil, err
		}
		sum += d[label]
	}
	isFar := math.Abs(sum-1) > sumSlack
	switch {
	case len(given) == 0, isFar && sums == NearOne, sum == 0 && sums != asGiven:
		return nil, fmt.Errorf("its probabilities sum to %.4g, not 1", sum)
	case sums == asGiven, isFar && sums == MayOverlap, math.Abs(sum-1) < 1e-12:
		sum = 1 // This keeps the digits as they were given.
	}
	for _, label := range q.Labels {
		d[label] = min(1, d[label]/sum)
	}
	if q.Type == record.Binary {
		return record.Probability(d["Yes"]), nil
	}
	return d, nil
}

type entry struct {
	Market      string
	Probability json.RawMessage
}

// entries reads either form, and keeps a label that is given twice.
func entries(value json.RawMessage) (list []entry, err error) {
	if !bytes.HasPrefix(value, []byte("{")) {
		err = json.Unmarshal(value, &list)
		return list, err
	}
	decoder := json.NewDecoder(bytes.NewReader(value))
	for _, err = decoder.Token(); err == nil && decoder.More(); {
		var key json.Token
		var e entry
		if key, err = decoder.Token(); err == nil {
			e.Market, _ = key.(string)
			err = decoder.Decode(&e.Probability)
		}
		list = append(list, e)
	}
	return list, err
}

func number(value json.RawMessage, most float64) (float64, error) {
	digits, percent := strings.CutSuffix(strings.Trim(string(value), `" `), "%")
	p, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if percent {
		p /= 100
	}
	if err != nil || !(p >= 0 && p <= most) {
		return 0, fmt.Errorf("%.40s is not a probability from 0 to 1", value)
	}
	return p, nil
}
