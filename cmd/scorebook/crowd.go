package main

import (
	"encoding/csv"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/scorebook/scorebook/eval"
)

// crowdFlags holds --aggregate and --members in the order that they were given.
type crowdFlags struct {
	groups  []crowdGroup
	leading []string // the members that were named before any aggregate
}

// A crowdGroup is aggregates in a row, and the members that follow them.
type crowdGroup struct {
	aggregates []eval.Aggregate
	members    []string
}

func (c *crowdFlags) addFlags(flags *pflag.FlagSet) {
	flags.Func("aggregate", "add a forecaster that is computed from others: `NAME=METHOD`, by mean, median, logit-mean, logit-mean:K or recalibrated", c.addAggregate)
	flags.Func("members", "the `NAMES` of the forecasters or families that the aggregates before it combine, with commas between (default: everyone)", c.addMembers)
}

func (c *crowdFlags) addAggregate(pair string) error {
	name, method, _ := strings.Cut(pair, "=")
	if name == "" || method == "" {
		return errors.New("want NAME=METHOD")
	}
	if len(c.groups) == 0 || c.last().members != nil {
		c.groups = append(c.groups, crowdGroup{})
	}
	c.last().aggregates = append(c.last().aggregates, eval.Aggregate{Name: name, Method: eval.AggregateMethod(method)})
	return nil
}

func (c *crowdFlags) last() *crowdGroup { return &c.groups[len(c.groups)-1] }

func (c *crowdFlags) addMembers(list string) error {
	names, err := csv.NewReader(strings.NewReader(list)).Read()
	if err != nil {
		return errors.New(`want names with commas between, and "quotes" around one that holds a comma`)
	}
	if len(c.groups) == 0 {
		c.leading = append(c.leading, names...)
	} else {
		c.last().members = append(c.last().members, names...)
	}
	return nil
}

func (c *crowdFlags) aggregates() (all []eval.Aggregate, err error) {
	if c.leading != nil && (len(c.groups) != 1 || c.last().members != nil) {
		return nil, misuse("give --members after the --aggregate that it is for")
	}
	for _, group := range c.groups {
		for _, aggregate := range group.aggregates {
			aggregate.Members = slices.Concat(c.leading, group.members)
			all = append(all, aggregate)
		}
	}
	return all, nil
}
