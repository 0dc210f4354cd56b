// Package option lets a message name an option of an import. The same option is a
// flag to a user of the command, and a field to a Go programmer, so a message cannot
// spell it out. Instead, a [Setting] is an error, which a message wraps with %w.
// [Explain] then writes each one in the way that the caller asks.
package option

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Setting is an option, with or without a value.
type Setting struct {
	Option string // the name of a field of ingest.Options
	Key    string // where that field is a map
	Value  string
}

// The options that messages name.
var (
	Columns           = Setting{Option: "Columns"}
	Correct           = Setting{Option: "Correct"}
	DateOffset        = Setting{Option: "DateOffset"}
	DateOrder         = Setting{Option: "DateOrder"}
	Decimal           = Setting{Option: "Decimal"}
	Derive            = Setting{Option: "Derive"}
	DryRun            = Setting{Option: "DryRun"}
	Encoding          = Setting{Option: "Encoding"}
	Explode           = Setting{Option: "Explode"}
	Force             = Setting{Option: "Force"}
	ForecasterColumns = Setting{Option: "ForecasterColumns"}
	Format            = Setting{Option: "Format"}
	HubHistory        = Setting{Option: "HubHistory"}
	Labels            = Setting{Option: "Labels"}
	Melt              = Setting{Option: "Melt"}
	Missing           = Setting{Option: "Missing"}
	NewMeaning        = Setting{Option: "NewMeaning"}
	Percent           = Setting{Option: "Percent"}
	Set               = Setting{Option: "Set"}
	Sheet             = Setting{Option: "Sheet"}
	SkipBadFiles      = Setting{Option: "SkipBadFiles"}
	SourceDate        = Setting{Option: "SourceDate"}
	TargetData        = Setting{Option: "TargetData"}
	Vintage           = Setting{Option: "Vintage"}
	Where             = Setting{Option: "Where"}
	WithdrawMissing   = Setting{Option: "WithdrawMissing"}
	Zone              = Setting{Option: "Zone"}
)

// To returns the option with a value.
func (s Setting) To(value string) Setting { return Setting{Option: s.Option, Value: value} }

// For returns the option with a value under a key.
func (s Setting) For(key, value string) Setting { return Setting{s.Option, key, value} }

// Each returns a setting for each entry of an option that is a map, in order.
func (s Setting) Each(entries map[string]string) (settings []Setting) {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		settings = append(settings, s.For(key, entries[key]))
	}
	return settings
}

// Error spells the setting for a Go programmer.
func (s Setting) Error() string {
	switch {
	case s.Key != "":
		return fmt.Sprintf("Options.%s[%q] = %q", s.Option, s.Key, s.Value)
	case s.Value != "":
		return fmt.Sprintf("Options.%s = %q", s.Option, s.Value)
	}
	return "Options." + s.Option
}

// Together returns settings that are to be given at once, as a piece of a message.
func Together(settings []Setting) error {
	arguments := make([]any, len(settings))
	for i, s := range settings {
		arguments[i] = s
	}
	return fmt.Errorf(strings.TrimSpace(strings.Repeat("%w ", len(settings))), arguments...)
}

// In returns the settings that an error names, in the order of its message.
func In(err error) (settings []Setting) {
	switch err := err.(type) { //nolint:errorlint // This visits every error in the tree.
	case Setting:
		return []Setting{err}
	case interface{ Unwrap() error }:
		return In(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, wrapped := range err.Unwrap() {
			settings = append(settings, In(wrapped)...)
		}
	}
	return settings
}

// Explain returns an error's message, with each of its settings as spell writes it.
func Explain(err error, spell func(Setting) string) string {
	settings := In(err)
	// The longest go first, because an option alone is spelled like the start of one with a value.
	slices.SortFunc(settings, func(a, b Setting) int { return len(b.Error()) - len(a.Error()) })
	var pairs []string
	for _, s := range settings {
		pairs = append(pairs, s.Error(), spell(s))
	}
	return strings.NewReplacer(pairs...).Replace(err.Error())
}

// Unused holds the settings that no file has used yet, so that none is ignored in
// silence. It maps each to the first reason that a file gave for not using it, or to nil.
type Unused map[Setting]error

// Use records that a file has a use for the settings.
func (u Unused) Use(settings ...Setting) {
	for _, s := range settings {
		delete(u, s)
	}
}

// Decline records why a file has no use for a setting.
func (u Unused) Decline(s Setting, why error) {
	if earlier, isUnused := u[s]; isUnused && earlier == nil {
		u[s] = why
	}
}

// Sorted returns the settings in a fixed order.
func (u Unused) Sorted() []Setting {
	return slices.SortedFunc(maps.Keys(u), func(a, b Setting) int { return strings.Compare(a.Error(), b.Error()) })
}
