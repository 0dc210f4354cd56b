package metaculus

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

const curlyQuotes = "‘’‚“”„"

var (
	errPythonList = errors.New("it is not a list as Python writes one")
	errCurlyQuote = errors.New(`a text in the list is in curly quotes, as a word processor writes them: change those around each text to ' or "`)
	pythonText    = regexp.MustCompile(`^'(\\.|[^'\\])*'|^"(\\.|[^"\\])*"`)
)

// pythonList reads a flat list as Python prints it. Texts lose their quotes, and
// anything else, such as a number or None, is as it is written. A text in curly
// quotes is refused, since its closing quote cannot be told from an apostrophe.
func pythonList(s string) (items []string, err error) {
	rest, opens := strings.CutPrefix(s, "[")
	rest, closes := strings.CutSuffix(rest, "]")
	if !opens || !closes {
		return nil, errPythonList
	}
	for rest = strings.TrimSpace(rest); rest != ""; rest = strings.TrimSpace(rest) {
		item, after, _ := strings.Cut(rest, ",")
		if first, _ := utf8.DecodeRuneInString(rest); strings.ContainsRune(curlyQuotes, first) {
			return nil, errCurlyQuote
		}
		if rest[0] == '\'' || rest[0] == '"' {
			quoted := pythonText.FindString(rest)
			var between string
			between, after, _ = strings.Cut(rest[len(quoted):], ",")
			if item, err = unquote(quoted); err != nil || strings.TrimSpace(between) != "" {
				return nil, errPythonList
			}
		}
		items = append(items, text.Tidy(item))
		rest = after
	}
	return items, nil
}

func unquote(quoted string) (string, error) {
	if quoted == "" {
		return "", errPythonList
	}
	var b strings.Builder
	for rest := quoted[1 : len(quoted)-1]; rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, quoted[0])
		if err != nil {
			return "", err
		}
		b.WriteRune(r)
		rest = tail
	}
	return b.String(), nil
}
