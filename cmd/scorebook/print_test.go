package main

import (
	"strings"
	"testing"
)

func TestTextFromALogCannotDriveTheTerminal(t *testing.T) {
	for text, want := range map[string]string{
		"Łukasz 中文":       "Łukasz 中文",
		"\x1b[2Jcleared":  `\x1b[2Jcleared`,
		"match\rmismatch": `match\rmismatch`,
		"one\ntwo":        `one\ntwo`,
		"\u202edesrever":  `\u202edesrever`,
	} {
		var out strings.Builder
		a := &app{stdout: &out}
		must(0, a.emit(nil, func(p *printer) { p.line("%s", text) }))
		if out.String() != want+"\n" {
			t.Errorf("%q is printed as %q", text, out.String())
		}
	}
}
