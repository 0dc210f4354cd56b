package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A call is what the Python package asks for. It arrives as JSON on standard input.
type call struct {
	Command   []string          `json:"command"`
	Arguments []string          `json:"arguments"`
	Keywords  []keywordArgument `json:"keywords"`
}

// A keywordArgument says what Python gave for one keyword. None is no switch and no values.
type keywordArgument struct {
	Name   string   `json:"name"`
	Switch *bool    `json:"switch"`  // True or False
	Values []string `json:"values"`  // one for each time that the flag is given
	IsDict bool     `json:"is_dict"` // whether the values are NAME=VALUE pairs from a dict
}

// commandLine spells the call for the command. It refuses a keyword argument of the wrong type,
// which would otherwise be taken as text.
func (c call) commandLine(command *cobra.Command) ([]string, error) {
	command.InitDefaultHelpFlag()
	command.InitDefaultVersionFlag()
	line := slices.Clone(c.Command)
	for _, given := range c.Keywords {
		flag := command.Flag(flagForKeyword(given.Name))
		if flag == nil {
			return nil, fmt.Errorf("unexpected keyword argument `%s`: help=True lists those that %s takes", given.Name, command.Name())
		}
		if err := given.check(flag); err != nil {
			return nil, err
		}
		if given.Switch != nil && *given.Switch {
			line = append(line, "--"+flag.Name)
		}
		for _, value := range given.Values {
			line = append(line, "--"+flag.Name+"="+value)
		}
	}
	return slices.Concat(line, []string{"--"}, c.Arguments), nil
}

func (given keywordArgument) check(flag *pflag.Flag) error {
	switch {
	case isSwitch(flag) && len(given.Values) > 0:
		return fmt.Errorf("`%s` takes True or False, and was given %q", given.Name, given.Values[0])
	case !isSwitch(flag) && given.Switch != nil:
		return fmt.Errorf("`%s` takes a value, not True or False: give %s, or None to leave it out", given.Name, exampleOf(flag))
	case given.IsDict && !takesPairs(flag):
		return fmt.Errorf("`%s` does not take a dict: give %s", given.Name, exampleOf(flag))
	case len(given.Values) > 1 && !takesSeveral(flag):
		return fmt.Errorf("`%s` takes one value, and was given %d", given.Name, len(given.Values))
	}
	return nil
}

// flagForKeyword and keywordFor are the one rule by which keyword arguments follow flags.
func flagForKeyword(keyword string) string {
	return strings.ReplaceAll(strings.TrimSuffix(keyword, "_"), "_", "-")
}

func keywordFor(flag string) string {
	if flag == "from" { // Python reserves the word.
		return "from_"
	}
	return strings.ReplaceAll(flag, "-", "_")
}

func isSwitch(flag *pflag.Flag) bool { return flag.NoOptDefVal != "" }

func takesPairs(flag *pflag.Flag) bool {
	placeholder, _ := pflag.UnquoteUsage(flag)
	return strings.Contains(placeholder, "=")
}

// takesSeveral reports whether a flag that is repeated keeps every value, and not only the last.
// The flags that are named here parse their own values, so their type does not say.
func takesSeveral(flag *pflag.Flag) bool {
	_, isList := flag.Value.(pflag.SliceValue)
	return isList || takesPairs(flag) || slices.Contains([]string{"by", "kind", "members", "waive"}, flag.Name)
}

// exampleOf spells a flag as a keyword argument, with its placeholder for the value.
func exampleOf(flag *pflag.Flag) string {
	placeholder, _ := pflag.UnquoteUsage(flag)
	return argumentFor(flag, placeholder)
}

// pythonHelp describes a command by its keyword arguments.
func pythonHelp(command *cobra.Command, k keywords) string {
	lines := []string{k.respell(command.Short), ""}
	for _, child := range command.Commands() {
		lines = append(lines, child.Name(), "    "+k.respell(child.Short))
	}
	describe := func(flag *pflag.Flag) {
		if _, usage := pflag.UnquoteUsage(flag); !flag.Hidden && flag.Name != "help" && flag.Name != "json" {
			lines = append(lines, exampleOf(flag), "    "+k.respell(usage))
		}
	}
	command.LocalFlags().VisitAll(describe)
	command.InheritedFlags().VisitAll(describe)
	return strings.Join(lines, "\n")
}
