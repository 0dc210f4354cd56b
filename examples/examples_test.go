// Package examples holds the tutorial programs, one in each folder. Run them
// from the top of the checkout, as in: go run ./examples/quickstart
package examples

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Each program's output is what its page in the manual shows.
func TestOutputsAreThoseInTheManual(t *testing.T) {
	for program, page := range map[string]string{
		"quickstart": "tutorial", "exclusions": "tutorial", "corrected-outcome": "tutorial", "replay": "replay", "compare": "compare", "plan": "compare",
		"hub": "hubs", "crowd": "crowds", "collect": "tutorial",
	} {
		t.Run(program, func(t *testing.T) {
			manual, err := os.ReadFile("../doc/" + page + ".md")
			if err != nil {
				t.Fatal(err)
			}
			_, shown, _ := strings.Cut(string(manual), "$ go run ./examples/"+program)
			flags, shown, _ := strings.Cut(shown, "\n")
			shown, _, _ = strings.Cut(shown, "```")
			args := append([]string{"run", "./examples/" + program}, strings.Fields(flags)...)
			if i := len(args) - 2; args[i] == "--work" {
				args[i+1] = t.TempDir()
			}
			cmd := exec.CommandContext(t.Context(), "go", args...)
			cmd.Dir, cmd.Stderr = "..", t.Output()
			if out, err := cmd.Output(); err != nil || string(out) != shown {
				t.Errorf("%v; got\n%s\nand the manual shows\n%s", err, out, shown)
			}
		})
	}
}
