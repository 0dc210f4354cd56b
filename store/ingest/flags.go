package ingest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A flagSet holds the options that no file has had a use for yet, as the
// command spells them, so that none is ignored in silence.
type flagSet map[string]flagKind

type flagKind int

const (
	harmless    flagKind = iota // to leave it unused is worth a warning
	needsHeader                 // it is refused unless a table has the headers that it names
	needsFile                   // it is refused unless a file has a use for it
)

func pairFlag(flag string, column Column, value string) string {
	return fmt.Sprintf("%s %s=%s", flag, column, value)
}

func flagsOf(o *Options) flagSet {
	flags := flagSet{}
	for column, terms := range o.Columns {
		flags[pairFlag("--column", column, terms)] = needsHeader
	}
	for column, expression := range o.Derive {
		flags[pairFlag("--derive", column, expression)] = needsHeader
	}
	for column, value := range o.Set {
		flags[pairFlag("--set", column, value)] = harmless
	}
	for _, condition := range o.Where {
		flags["--where "+condition] = needsHeader
	}
	for flag, given := range map[string]bool{
		"--percent": o.Percent, "--date-order": o.DateOrder != "", "--decimal": o.Decimal != "", "--zone": o.Zone != nil, "--encoding": o.Encoding != "",
	} {
		if given {
			flags[flag] = harmless
		}
	}
	for flag, given := range map[string]bool{"--sheet": o.Sheet != "", "--vintage": !o.Vintage.IsZero(), "--skip-bad-files": o.SkipBadFiles} {
		if given {
			flags[flag] = needsFile
		}
	}
	if wide := o.wideFlag(); wide != "" {
		flags[wide] = needsFile
	}
	return flags
}

func (s flagSet) use(flags ...string) {
	for _, flag := range flags {
		delete(s, flag)
	}
}

// checkFlags refuses, or warns of, each option that no file has a use for.
func (im *importer) checkFlags() error {
	var first *table
	for _, r := range im.readers {
		if t := tableOf(r); t != nil && len(t.grid.header) > 0 {
			first = cmp.Or(first, t)
		}
	}
	for _, flag := range slices.Sorted(maps.Keys(im.flags)) {
		switch kind := im.flags[flag]; {
		case len(im.files) == 0:
		case kind == needsHeader && first != nil:
			return im.conclude(first.file, first.headerLine().fault("%.300s names %s: they are %.500q", flag, first.lacking(flag), first.grid.header))
		case kind == harmless, strings.HasPrefix(flag, "--column "): // The first release let this pass where there is no table.
			im.account.Warnings = append(im.account.Warnings, fmt.Sprintf("%.300s has no effect on these files", flag))
		default:
			return im.conclude(im.files[0], place{file: im.files[0]}.fault("%.300s does not apply to any of the files", flag))
		}
	}
	return nil
}
