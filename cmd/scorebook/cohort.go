package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/store/record"
)

func cohortFlags(to *pflag.FlagSet, c *eval.Cohort) {
	flags := newFlagSet()
	flags.StringArrayVar(&c.Forecasters, "forecaster", nil, "take only this forecaster, by `NAME`; may be repeated")
	flags.StringArrayVar(&c.NotForecasters, "not-forecaster", nil, "leave out this forecaster, by `NAME`; may be repeated")
	flags.StringArrayVar(&c.Families, "family", nil, "take only this family, by `NAME`; may be repeated")
	flags.StringVar(&c.Run, "run", "", "take only this run, by `NAME`")
	tagFlag(flags, "tag", "take only forecasts, questions or models with this tag: `NAME=VALUE`; repeat a name for any of several values",
		func(name, value string) { requireTag(c, name, value) })
	tagFlag(flags, "not-tag", "leave out forecasts, questions or models with this tag: `NAME=VALUE`; may be repeated",
		func(name, value string) { addTagValue(&c.NotTags, name, value) })
	textFlag(flags, &c.IssuedFrom, "issued-from", "take only forecasts issued at or after this `TIME`")
	textFlag(flags, &c.IssuedTo, "issued-to", "take only forecasts issued by this `TIME`")
	textFlag(flags, &c.KnownFrom, "known-from", "take only questions whose outcome was known at or after this `TIME`")
	textFlag(flags, &c.KnownTo, "known-to", "take only questions whose outcome was known by this `TIME`")
	textFlag(flags, &c.PeriodEndedBy, "period-ended-by", "take only questions whose target period had ended by this `TIME`")
	flags.Func("last", "take only the newest rounds that have outcomes: `TAG=N`, as in reference_date=4", func(pair string) (err error) {
		tag, n, _ := strings.Cut(pair, "=")
		c.Last.Tag = tag
		if c.Last.N, err = strconv.Atoi(n); err != nil {
			return errors.New("want TAG=N")
		}
		return nil
	})
	flags.BoolVar(&c.ProspectiveOnly, "prospective-only", false, "take only forecasts that the log received by their deadline, and before their outcome could be known")
	addGroup(to, cohortGroup, flags)
}

func tagFlag(flags *pflag.FlagSet, flag, usage string, add func(name, value string)) {
	flags.Func(flag, usage, func(pair string) error {
		name, value, _ := strings.Cut(pair, "=")
		if name == "" || value == "" {
			return errors.New("want NAME=VALUE")
		}
		add(name, value)
		return nil
	})
}

// requireTag keeps a tag in Tags for as long as it has one value.
func requireTag(c *eval.Cohort, name, value string) {
	if first, hasOne := c.Tags[name]; hasOne {
		delete(c.Tags, name)
		addTagValue(&c.AnyTags, name, first)
	}
	switch {
	case c.AnyTags[name] != nil:
		addTagValue(&c.AnyTags, name, value)
	case c.Tags == nil:
		c.Tags = record.Tags{name: value}
	default:
		c.Tags[name] = value
	}
}

func addTagValue(sets *map[string][]string, name, value string) {
	if *sets == nil {
		*sets = map[string][]string{}
	}
	(*sets)[name] = append((*sets)[name], value)
}
