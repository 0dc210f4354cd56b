package doc

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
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
		for _, link := range regexp.MustCompile(`\]\(([^): ]+)\)`).FindAllStringSubmatch(read(t, page), -1) {
			file, anchor, hasAnchor := strings.Cut(link[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if hasAnchor && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
		}
	}
}

// anchors returns the anchors that GitHub gives to a page's headings.
func anchors(page string) (found []string) {
	prose := regexp.MustCompile("(?s)```.*?```").ReplaceAllString(page, "")
	punctuation := regexp.MustCompile(`[^\pL\pN_ -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(prose, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		found = append(found, strings.ReplaceAll(words, " ", "-"))
	}
	return found
}

// A terminal runs commands as a reader of the manual would, in a folder that holds only the fixtures.
type terminal struct{ folder, bin string }

func buildCommand(t *testing.T) (bin string) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	bin = t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", bin, "../cmd/scorebook").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return bin
}

func newTerminal(t *testing.T, bin string) terminal {
	folder := t.TempDir()
	if err := os.CopyFS(filepath.Join(folder, "fixtures"), os.DirFS("../fixtures")); err != nil {
		t.Fatal(err)
	}
	return terminal{folder, bin}
}

func (term terminal) run(t *testing.T, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = term.folder
	cmd.Env = append(os.Environ(), "SCOREBOOK_STORE=", "PATH="+term.bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// replay runs a transcript. What follows "$ cat FILE" is the file; what follows any other command must be among its output.
func (term terminal) replay(t *testing.T, transcript string) {
	for _, step := range strings.Split("\n"+transcript, "\n$ ")[1:] {
		command, shown, _ := strings.Cut(strings.TrimSuffix(step, "\n"), "\n")
		if name, isFile := strings.CutPrefix(command, "cat "); isFile {
			if err := os.WriteFile(filepath.Join(term.folder, name), []byte(shown+"\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			continue
		}
		out, err := term.run(t, "sh", "-c", command)
		if shown == "" && err != nil {
			t.Errorf("%s: %v\n%s", command, err, out)
		}
		for line := range strings.Lines(shown) {
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSuffix(line, "\n")), "…", ".*")
			if !regexp.MustCompile("(?m)^" + pattern + "$").MatchString(out) {
				t.Errorf("%s: no line is like %q in:\n%s", command, line, out)
			}
		}
	}
}

// transcriptsIn returns a page's transcripts as one, so that each may use what the earlier ones made. Only
// the recipes each stand alone. Those that run an example program are left to the tests in examples.
func transcriptsIn(name, page string) []string {
	transcripts := slices.DeleteFunc(blocks(page, "console"), func(transcript string) bool {
		return strings.HasPrefix(transcript, "$ go run ./examples/")
	})
	if name == "recipes.md" || len(transcripts) == 0 {
		return transcripts
	}
	return []string{strings.Join(transcripts, "")}
}

// The pages with no transcripts are left out. The commands that need a provider or a source are run by the command's own tests, against loopback servers.
func TestTheManualRuns(t *testing.T) {
	bin := buildCommand(t)
	pages, _ := filepath.Glob("*.md")
	for _, page := range append(pages, "../README.md") {
		t.Run(page, func(t *testing.T) {
			for _, transcript := range transcriptsIn(page, read(t, page)) {
				newTerminal(t, bin).replay(t, transcript)
			}
		})
	}
	t.Run("score.R", func(t *testing.T) { runRExample(t, newTerminal(t, bin)) })
}

// runRExample needs the example to print the mean loss of its picked rows, which is (0.2² + 0.3²) / 2.
func runRExample(t *testing.T, term terminal) {
	path, err := filepath.Abs("../examples/notebook/score.R")
	if err != nil {
		t.Fatal(err)
	}
	out, err := term.run(t, "Rscript", path)
	if os.Getenv("CI") == "" && errors.Is(err, exec.ErrNotFound) {
		t.Skip(err)
	}
	if err != nil || !regexp.MustCompile(`model +0\.065`).MatchString(out) {
		t.Errorf("%v\n%s", err, out)
	}
}

// The tutorial's paper compiles with its figures in it, and so does a table of names that LaTeX would otherwise run.
func TestThePaperCompiles(t *testing.T) {
	for _, program := range []string{"pdflatex", "pdftotext"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	term := newTerminal(t, buildCommand(t))
	names := "question,forecaster,p,y\nq,\\input{x} & 50%_$#^~,0.5,1\nq,[José] *Łukasz,0.6,1\nq,中文,0.7,1\n"
	if err := os.WriteFile(filepath.Join(term.folder, "names.csv"), []byte(names), 0o600); err != nil {
		t.Fatal(err)
	}
	const compile = "pdflatex -halt-on-error -interaction=nonstopmode fixtures/synthetic/paper/paper.tex >latex.log || tail latex.log\npdftotext paper.pdf -\nrm paper.pdf\n"
	term.replay(t, blocks(read(t, "paper.md"), "console")[0])
	script := compile + "scorebook score names.csv --table latex >results/tables/scores.tex\n" + compile
	out, err := term.run(t, "sh", "-ec", script)
	for _, want := range []string{"On 115 questions", "(95% interval", "Result ", "input{x} & 50%", "[U+4E2D]"} {
		if err != nil || !strings.Contains(out, want) {
			t.Fatalf("%v: no %q in\n%s", err, want, out)
		}
	}
}
