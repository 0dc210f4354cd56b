package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A flagGroup is the title under which the help shows some flags.
type flagGroup string

const (
	commonGroup      flagGroup = "Flags" // every flag that is put in no other group
	layoutGroup      flagGroup = "How the files are laid out"
	hubGroup         flagGroup = "Forecast hubs"
	spellingGroup    flagGroup = "How values are written"
	revisionGroup    flagGroup = "Rows that differ from the store"
	cohortGroup      flagGroup = "Which forecasts to take"
	eligibilityGroup flagGroup = "Which forecasts can be scored"
	crowdsGroup      flagGroup = "Aggregates and weights"
	pinnedGroup      flagGroup = "Following a saved result or a plan"
	modelGroup       flagGroup = "How the model is asked"
	limitGroup       flagGroup = "Limits"
	sourceGroup      flagGroup = "Sources"
	rankingGroup     flagGroup = "Ranking"
)

// flagGroups is the order of the groups in every command's help.
var flagGroups = []flagGroup{
	commonGroup, layoutGroup, hubGroup, spellingGroup, revisionGroup, cohortGroup, eligibilityGroup,
	crowdsGroup, pinnedGroup, modelGroup, limitGroup, sourceGroup, rankingGroup,
}

const (
	groupAnnotation = "scorebook-group"
	helpWidth       = 110 // in columns
)

// newFlagSet returns a set whose flags keep the order in which they are added.
func newFlagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	return flags
}

// addGroup adds flags to a set, and has the help show them under the group's title.
func addGroup(to *pflag.FlagSet, group flagGroup, flags *pflag.FlagSet) {
	flags.VisitAll(func(f *pflag.Flag) {
		f.Annotations = map[string][]string{groupAnnotation: {string(group)}}
		to.AddFlag(f)
	})
}

func groupOf(f *pflag.Flag) flagGroup {
	if titles := f.Annotations[groupAnnotation]; len(titles) > 0 {
		return flagGroup(titles[0])
	}
	return commonGroup
}

// Cobra keeps these settings in globals, so they are made once, before any command can run.
func init() {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("inGroups", usageInGroups)
}

// showFlagsInGroups changes the help of a command, and of all those under it.
func showFlagsInGroups(root *cobra.Command) {
	const asOneList = "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}"
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), asOneList, "{{inGroups .LocalFlags}}", 1))
}

// usageInGroups returns a paragraph of help for each group that has any of the flags.
func usageInGroups(flags *pflag.FlagSet) string {
	members := map[flagGroup]*pflag.FlagSet{}
	for _, group := range flagGroups {
		members[group] = newFlagSet()
	}
	flags.VisitAll(func(f *pflag.Flag) { members[groupOf(f)].AddFlag(f) })
	var paragraphs []string
	for _, group := range flagGroups {
		if !members[group].HasAvailableFlags() {
			continue
		}
		lines := strings.TrimRight(members[group].FlagUsagesWrapped(helpWidth), " \n")
		paragraphs = append(paragraphs, string(group)+":\n"+lines)
	}
	return strings.Join(paragraphs, "\n\n")
}
