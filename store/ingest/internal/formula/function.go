package formula

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"
)

// A function is one that an expression may call.
type function struct {
	takes, gives reading
	// call is nil for those of the library.
	call func(float64) (any, error)
}

var functions = map[string]function{
	"abs":   {takes: asNumber, gives: asNumber},
	"ceil":  {takes: asNumber, gives: asNumber},
	"float": {takes: asNumber, gives: asNumber},
	"floor": {takes: asNumber, gives: asNumber},
	"int":   {takes: asExact, gives: asNumber},
	"max":   {takes: asNumber, gives: asNumber},
	"min":   {takes: asNumber, gives: asNumber},
	"round": {takes: asNumber, gives: asNumber},

	"len":        {takes: asText, gives: asNumber},
	"lower":      {takes: asText, gives: asText},
	"replace":    {takes: asText, gives: asText},
	"split":      {takes: asText, gives: asText},
	"string":     {takes: asText, gives: asText},
	"trim":       {takes: asText, gives: asText},
	"trimPrefix": {takes: asText, gives: asText},
	"trimSuffix": {takes: asText, gives: asText},
	"upper":      {takes: asText, gives: asText},

	"exp":       {asNumber, asNumber, func(x float64) (any, error) { return math.Exp(x), nil }},
	"log":       {asNumber, asNumber, func(x float64) (any, error) { return math.Log(x), nil }},
	"unix":      {asNumber, asText, func(seconds float64) (any, error) { return unixTime(seconds * 1e6) }},
	"unixMilli": {asNumber, asText, func(millis float64) (any, error) { return unixTime(millis * 1e3) }},
}

func functionNames() string { return strings.Join(slices.Sorted(maps.Keys(functions)), ", ") }

// addFunctions adds those that the library lacks.
func addFunctions(config *conf.Config) {
	for name, f := range functions {
		if f.call == nil {
			continue
		}
		config.Functions[name] = &builtin.Function{Name: name, Func: func(arguments ...any) (any, error) {
			if len(arguments) == 1 {
				switch x := arguments[0].(type) {
				case float64:
					return f.call(x)
				case int:
					return f.call(float64(x))
				}
			}
			return nil, fmt.Errorf("%s takes one number", name)
		}}
	}
}

// unixTime returns a time as RFC 3339, or nothing for a missing one.
func unixTime(micros float64) (any, error) {
	const year10000 = 253402300800e6
	switch {
	case math.IsNaN(micros):
		return "", nil
	case math.Abs(micros) >= year10000:
		return nil, fmt.Errorf("%g seconds from 1970 is past the year 9999: for milliseconds, use unixMilli", micros/1e6)
	}
	return time.UnixMicro(int64(math.Round(micros))).UTC().Format(time.RFC3339Nano), nil
}
