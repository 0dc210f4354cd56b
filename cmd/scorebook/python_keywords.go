package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scorebook/scorebook/store/ingest"
)

// keywords rewrites a message for a Python programmer: flags become keyword arguments, and command lines become calls.
type keywords struct {
	root  *cobra.Command
	flags map[string]*pflag.Flag // of every command, by name
}

// keywordsOf prefers the flags of the command that is running, where several commands have a flag of one name.
func keywordsOf(running *cobra.Command) keywords {
	k := keywords{root: running.Root(), flags: map[string]*pflag.Flag{}}
	add := func(f *pflag.Flag) { k.flags[f.Name] = f }
	for queue := []*cobra.Command{k.root}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		queue[0].LocalFlags().VisitAll(add)
	}
	running.LocalFlags().VisitAll(add)
	return k
}

func keywordsFor(settings []ingest.Setting) (names []string) {
	for _, s := range settings {
		if flag, _ := flagOf(s); !slices.Contains(names, keywordFor(flag)) {
			names = append(names, keywordFor(flag))
		}
	}
	return names
}

// quotedFlagFor spells an import's option so that [keywords.respell] cannot take its value for a word of the sentence.
func quotedFlagFor(s ingest.Setting) string {
	name, value := flagOf(s)
	if value == "" {
		return "--" + name
	}
	return "--" + name + " " + strconv.Quote(value)
}

// flagGroupErrors matches cobra's errors about flags that need or exclude one another. They have no types.
var flagGroupErrors = []struct {
	pattern              *regexp.Regexp
	conjunction, message string
}{
	{regexp.MustCompile(`^at least one of the flags in the group \[(.*)\] is required`), " or ", "%s is required"},
	{regexp.MustCompile(`^if any flags in the group .* none of the others can be; \[(.*)\] were all set`), " and ", "%s cannot go together"},
	{regexp.MustCompile(`^if any flags in the group \[(.*)\] are set they must all be set`), " and ", "%s must be given together"},
}

// explain returns an error's message for a Python programmer.
func (k keywords) explain(err error) string {
	if invalid, isInvalid := errors.AsType[*pflag.InvalidValueError](err); isInvalid {
		why := k.respell(invalid.Unwrap().Error())
		if number, isNumber := invalid.Unwrap().(*strconv.NumError); isNumber { //nolint:errorlint // A wrapped one has words of its own.
			why = "want a whole number within its range"
			if number.Func == "ParseFloat" {
				why = "want a number"
			}
		}
		return fmt.Sprintf("`%s` cannot be %q: %s", keywordFor(invalid.GetFlag().Name), invalid.GetValue(), why)
	}
	for _, group := range flagGroupErrors {
		if match := group.pattern.FindStringSubmatch(err.Error()); match != nil {
			var names []string
			for flag := range strings.FieldsSeq(match[1]) {
				names = append(names, "`"+keywordFor(flag)+"`")
			}
			return fmt.Sprintf(group.message, strings.Join(names, group.conjunction))
		}
	}
	return k.respell(err.Error())
}

const (
	quotedText = `"(?:[^"\\]|\\.)*"`
	// What follows a flag is its value if it is quoted, or is no ordinary word, as NAME and wis-v1 are not.
	flagAndValue = `--([a-z][a-z-]*)(?: (` + quotedText + `|(?:\w[\w-]*)?[A-Z0-9=](?:[\w=:.+-]*\w)?))?`
)

var (
	oneFlag = regexp.MustCompile(flagAndValue)
	oneText = regexp.MustCompile(quotedText)
	// Quoted text and a whole line for a shell are matched only so that the flags within them are left alone.
	respellable = regexp.MustCompile(strings.Join([]string{
		quotedText,
		`: scorebook .*`,
		`\[` + quotedText + `(?: ` + quotedText + `)+\]`,
		`\B'[a-z][^']*'`,
		`\B` + flagAndValue + `(?: ` + flagAndValue + `)*`,
		`, or in Go [\w .]*\w`,
	}, "|"))
)

func (k keywords) respell(message string) string {
	return respellable.ReplaceAllStringFunc(message, func(part string) string {
		switch part[0] {
		case '[':
			return "[" + strings.Join(oneText.FindAllString(part, -1), ", ") + "]"
		case '\'':
			return k.respellCommandLine(part)
		case '-':
			return k.respellFlags(part)
		case ',':
			return ""
		}
		return part
	})
}

// respellFlags rewrites flags that stand in a row. It leaves them as they are if one is not a flag of ours.
func (k keywords) respellFlags(row string) string {
	if row == "--json" {
		return "result.json"
	}
	var names []string
	values := map[string][]string{}
	for _, match := range oneFlag.FindAllStringSubmatch(row, -1) {
		name, value := match[1], match[2]
		if k.flags[name] == nil || (isSwitch(k.flags[name]) && value != "") {
			return row
		}
		if values[name] == nil {
			names = append(names, name)
		}
		if unquoted, err := strconv.Unquote(value); err == nil {
			value = unquoted
		}
		values[name] = append(values[name], value)
	}
	arguments := make([]string, len(names))
	for i, name := range names {
		arguments[i] = argumentFor(k.flags[name], values[name]...)
	}
	return strings.Join(arguments, ", ")
}

// respellCommandLine rewrites 'fork NEW --before 3' as book.run("fork", "NEW", before="3"). It leaves other quotations as they are.
func (k keywords) respellCommandLine(quoted string) string {
	words := strings.Fields(strings.TrimPrefix(strings.Trim(quoted, "'"), "scorebook "))
	command, words, err := k.root.Find(words)
	if err != nil || command == k.root {
		return quoted
	}
	positional := []string{strconv.Quote(strings.TrimPrefix(command.CommandPath(), k.root.Name()+" "))}
	var named []string
	for i := 0; i < len(words); i++ {
		name, isFlag := strings.CutPrefix(words[i], "--")
		switch flag := command.Flag(name); {
		case !isFlag:
			positional = append(positional, strconv.Quote(words[i]))
		case flag == nil:
			return quoted
		case isSwitch(flag):
			named = append(named, argumentFor(flag))
		case i+1 == len(words):
			named = append(named, exampleOf(flag))
		default:
			i++
			named = append(named, argumentFor(flag, words[i]))
		}
	}
	return "book.run(" + strings.Join(slices.Concat(positional, named), ", ") + ")"
}

// argumentFor spells a flag that is given once for each value: as True, as text, as a list, or as a dict if it takes NAME=VALUE.
func argumentFor(flag *pflag.Flag, values ...string) string {
	keyword := keywordFor(flag.Name)
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = strconv.Quote(value)
		if name, rest, _ := strings.Cut(value, "="); takesPairs(flag) {
			items[i] = fmt.Sprintf("%q: %q", name, rest)
		}
	}
	switch {
	case isSwitch(flag):
		return keyword + "=True"
	case values[0] == "":
		return "`" + keyword + "`"
	case takesPairs(flag):
		return keyword + "={" + strings.Join(items, ", ") + "}"
	case len(items) > 1:
		return keyword + "=[" + strings.Join(items, ", ") + "]"
	}
	return keyword + "=" + items[0]
}
