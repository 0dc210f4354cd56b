package doc

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func blocks(page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestTheReadmesGoIsTheQuickstart(t *testing.T) {
	shown := blocks(read(t, "../README.md"), "go")
	if len(shown) != 1 || !strings.HasSuffix(read(t, "../examples/quickstart/main.go"), shown[0]) {
		t.Error("the README's program is not examples/quickstart")
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("*.md")
	readme := read(t, "../README.md")
	for _, page := range pages {
		if !strings.Contains(readme, "(doc/"+page+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
	for _, page := range append(pages, "../README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):# ]+)[#)]`).FindAllStringSubmatch(read(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

// The other pages' commands need a provider or a source; the command's own tests run them against loopback servers.
func TestCommandsInTheManualRun(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	bin := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", bin, "../cmd/scorebook").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, page := range []string{"replay.md", "compare.md", "evidence.md", "commands.md"} {
		script := blocks(read(t, page), "sh")
		cmd := exec.CommandContext(t.Context(), "sh", "-exc", strings.Join(script, ""))
		cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "SCOREBOOK_STORE=", "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
		if err := os.CopyFS(filepath.Join(cmd.Dir, "fixtures"), os.DirFS("../fixtures")); err != nil {
			t.Fatal(err)
		}
		if out, err := cmd.CombinedOutput(); err != nil || len(script) == 0 {
			t.Errorf("%s: %v\n%s", page, err, out)
		}
	}
}
