package main

import (
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/store/ingest"
)

func TestEveryOptionIsSpelledAsAFlagOfImport(t *testing.T) {
	flags := new(app).importFiles().Flags()
	for field := range reflect.TypeFor[ingest.Options]().Fields() {
		spelled := flagFor(ingest.Setting{Option: field.Name})
		if flags.Lookup(strings.TrimPrefix(spelled, "--")) == nil && field.Name != "Spell" {
			t.Errorf("%s is spelled %s, which is no flag", field.Name, spelled)
		}
	}
}

func TestAdviceCanBePastedIntoAShell(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	for _, value := range []string{"a+b", "", "q{quantile_level%}", "`P(yes)` > 0 ? $env[\"it's\"] : 1", "~ * ; a\nb"} {
		script := `printf '%s|' ` + flagFor(ingest.Setting{Option: "Columns", Key: "point", Value: value})
		got, err := exec.CommandContext(t.Context(), "sh", "-c", script).Output()
		if want := "--column|point=" + value + "|"; err != nil || string(got) != want {
			t.Errorf("%s gives %q, %v; want %q", script, got, err, want)
		}
	}
}
