// Package words helps to write sentences, and to keep users' text as text within them.
package words

import (
	"fmt"
	"strings"
)

// Plural returns a count with its noun, such as "1 row" or "2 rows".
func Plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Slug keeps up to 40 of a name's Latin letters and digits, in lower case, with a hyphen wherever others were dropped.
func Slug(name string) string {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return fmt.Sprintf("%.40s", strings.Join(parts, "-"))
}
