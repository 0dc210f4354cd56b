package table

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// Limits on the patterns that melt a table.
const (
	maxPatterns   = 16
	maxPatternLen = 256
)

// A pattern picks out some of a wide table's headers, and reads columns from
// them. "{forecaster}_q{quantile_level}" reads "ets_q0.1" as that model's 10% quantile.
type pattern struct {
	into     field // the column that the cells under those headers are
	captures []capture
	headers  *regexp.Regexp
}

// colImplied stands for the value of a series, or else the probability or the point.
const colImplied = fieldCount

type capture struct {
	column    column
	isPercent bool // whether the header counts in percent, as q90 does
}

// numberPatterns holds the columns that match only numbers.
var numberPatterns = map[column]string{
	"draw":           `\d+`,
	"quantile_level": `(?:\d+(?:[.,]\d*)?|\.\d+)(?:e-\d+)?%?`,
	"level":          `(?:\d+(?:[.,]\d*)?|\.\d+)%?`,
	"threshold":      `[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?`,
}

// parsePattern reads text with columns in braces. It may begin with "COLUMN=", to say what its cells are.
func parsePattern(source string) (*pattern, error) {
	if len(source) > maxPatternLen {
		return nil, fmt.Errorf("there are over the limit of %d bytes", maxPatternLen)
	}
	p, rest := &pattern{into: colImplied}, text.Tidy(source)
	if name, after, hasName := strings.Cut(rest, "="); hasName && !strings.Contains(name, "{") {
		if f, isColumn := column(name).field(); isColumn && (f.is(ofOutput) || f == colOutcome) {
			p.into, rest = f, after
		}
	}
	var expression strings.Builder
	for {
		literal, after, opens := strings.Cut(rest, "{")
		name, after, closes := strings.Cut(after, "}")
		if strings.Contains(literal, "}") || strings.Contains(name, "{") || opens != closes {
			return nil, errors.New("the braces do not pair up")
		}
		expression.WriteString(regexp.QuoteMeta(literal))
		if !opens {
			break
		}
		c, err := p.addCapture(name)
		if err != nil {
			return nil, err
		}
		expression.WriteString("(" + cmp.Or(numberPatterns[c], ".+?") + ")")
		rest = after
	}
	if p.captures == nil {
		return nil, errors.New("no column is named in braces, as in q{quantile_level}")
	}
	var err error
	p.headers, err = regexp.Compile("(?is)^" + expression.String() + "$")
	return p, err
}

func (p *pattern) addCapture(name string) (column, error) {
	name, isPercent := strings.CutSuffix(name, "%")
	c := column(name).canonical()
	f, isField := c.field()
	isSeries := func(other capture) bool {
		g, isField := other.column.field()
		return isField && g.is(ofSeries)
	}
	switch {
	case c == "":
		return "", fmt.Errorf("%q is not a column, such as forecaster, question, label, quantile_level, draw or tag.NAME", name)
	case isField && f != colLevel && f.is(ofOutput|ofOutcome):
		return "", fmt.Errorf("a header cannot give the %v: to say that its cells do, begin the pattern with %[1]v=", f)
	case isPercent && c != "quantile_level" && c != "level":
		return "", errors.New("only a level can be in percent")
	case slices.ContainsFunc(p.captures, func(other capture) bool { return other.column == c }):
		return "", fmt.Errorf("%s is named twice", c)
	case isField && f.is(ofSeries) && slices.ContainsFunc(p.captures, isSeries):
		return "", errors.New("a cell can be only one of a quantile, a draw and a threshold's probability")
	case isField && f.is(ofSeries) && p.into != colImplied && p.into != colValue:
		return "", fmt.Errorf("the cell for a %v is a value, and not the %v", f, p.into)
	}
	p.captures = append(p.captures, capture{c, isPercent})
	return c, nil
}

// match returns the columns that a header gives, or nil if it does not fit.
func (p *pattern) match(header string) map[column]string {
	found := p.headers.FindStringSubmatch(header)
	if found == nil {
		return nil
	}
	gives := map[column]string{}
	for i, c := range p.captures {
		gives[c.column] = strings.TrimSpace(found[i+1])
		if c.isPercent {
			gives[c.column] = strings.TrimSuffix(found[i+1], "%") + "%"
		}
	}
	return gives
}
