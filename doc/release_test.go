package doc

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var releaseFolder = flag.String("release", "", "the `folder` of a release, named for its commit, with its command built in bin")

// A release is a released tree, whose manual today's code must still follow.
type release struct {
	folder string
	pages  map[string]string // by the name of the file
}

// TestRelease holds today's code to what a release's manual shows: to its names,
// flags, exit statuses, JSON keys and figures, and not to its wording or layout.
// .ci/promises runs it for each release.
func TestRelease(t *testing.T) {
	if *releaseFolder == "" {
		t.Skip("no -release was given")
	}
	r := release{*releaseFolder, map[string]string{}}
	paths, _ := filepath.Glob(filepath.Join(r.folder, "doc", "*.md"))
	for _, path := range append(paths, filepath.Join(r.folder, "README.md")) {
		r.pages[filepath.Base(path)] = read(t, path)
	}
	bin := buildCommand(t)
	t.Run("names", r.checkNames)
	t.Run("programs", r.checkPrograms)
	t.Run("flags", func(t *testing.T) { r.checkFlags(t, terminal{t.TempDir(), bin}, "scorebook") })
	t.Run("commands", func(t *testing.T) { r.checkCommands(t, bin) })
}

// checkNames needs each Go name that the manual shows to be declared still.
func (r release) checkNames(t *testing.T) {
	code := regexp.MustCompile("(?s)```.*?```|`[^`]+`")
	selector := regexp.MustCompile(`\b(\w+\.)*[A-Z]\w*`)
	released, today := exportedNames(t, r.folder), exportedNames(t, "..")
	checked := 0
	for page, text := range r.pages {
		for _, shown := range selector.FindAllString(strings.Join(code.FindAllString(text, -1), " "), -1) {
			// A selector such as book.Append begins with a variable, which is dropped.
			for shown != "" && !released[shown] {
				_, shown, _ = strings.Cut(shown, ".")
			}
			if shown == "" {
				continue
			}
			checked++
			if !today[shown] {
				r.broken(t, page+": the name "+shown, "it is no longer declared")
			}
		}
	}
	if checked == 0 {
		t.Error("the manual shows no Go name")
	}
}

// exportedNames returns each way to write a name of a tree's public packages,
// such as store.Book.Append, Book.Append and Append.
func exportedNames(t *testing.T, tree string) map[string]bool {
	names := map[string]bool{}
	for _, top := range []string{"store", "rules", "eval", "reproduce"} {
		err := filepath.WalkDir(filepath.Join(tree, top), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.Name() == "internal":
				return fs.SkipDir
			case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
				return nil
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err != nil {
				return err
			}
			for _, name := range declared(file) {
				for name = file.Name.Name + "." + name; name != ""; _, name, _ = strings.Cut(name, ".") {
					names[name] = true
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return names
}

// declared returns a file's exported names. A field or a method follows its type and a dot.
func declared(file *ast.File) (names []string) {
	add := func(owner string, identifiers ...*ast.Ident) {
		for _, identifier := range identifiers {
			if identifier.IsExported() && (owner == "" || ast.IsExported(owner)) {
				names = append(names, strings.TrimPrefix(owner+"."+identifier.Name, "."))
			}
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.ValueSpec:
			add("", node.Names...)
		case *ast.FuncDecl:
			add(receiverOf(node), node.Name)
		case *ast.TypeSpec:
			add("", node.Name)
			for inner := range ast.Preorder(node.Type) {
				if field, ok := inner.(*ast.Field); ok {
					add(node.Name.Name, field.Names...)
				}
			}
		default:
			return true
		}
		return false
	})
	return names
}

func receiverOf(function *ast.FuncDecl) string {
	if function.Recv == nil {
		return ""
	}
	for node := range ast.Preorder(function.Recv.List[0].Type) {
		if identifier, ok := node.(*ast.Ident); ok {
			return identifier.Name
		}
	}
	return ""
}

// checkPrograms runs the release's examples in a module that uses today's code,
// as the README tells a user to set one up. The README's own program is one of
// them. Each must pass its own test, or print the figures that the manual shows.
func (r release) checkPrograms(t *testing.T) {
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	user := r.terminal(t, "")
	const setUp = `cp -R "$1/examples" "$2/go.mod" "$2/go.sum" .
		go mod edit -module example.org/user -require "$3@v0.0.0" -replace "$3=$2"
		go vet ./examples/...`
	if out, err := user.run(t, "sh", "-ec", setUp, "sh", r.folder, checkout, strings.TrimSuffix(module, "/")); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	tests, _ := filepath.Glob(filepath.Join(user.folder, "examples", "*", "main_test.go"))
	for _, path := range tests {
		example := "./examples/" + filepath.Base(filepath.Dir(path))
		if out, err := user.run(t, "go", "test", example); err != nil {
			r.broken(t, "go test "+example, out)
		}
	}
	figure := regexp.MustCompile(`\b\d+(\.\d+)?\b`)
	for page, text := range r.pages {
		for _, transcript := range blocks(text, "console") {
			command, shown, _ := strings.Cut(strings.TrimPrefix(transcript, "$ "), "\n")
			if !strings.HasPrefix(command, "go run ") {
				continue
			}
			out, err := user.run(t, "sh", "-c", command)
			if err != nil {
				t.Errorf("%s: %v\n%s", command, err, out)
			}
			printed := figure.FindAllString(out, -1)
			for _, want := range figure.FindAllString(shown, -1) {
				if !slices.Contains(printed, want) {
					r.broken(t, page+": "+command+": the figure "+want, "it prints\n"+out)
				}
			}
		}
	}
}

// checkFlags needs a command, and those under it, to accept each flag that the release's help lists.
func (r release) checkFlags(t *testing.T, today terminal, command string) {
	released := terminal{today.folder, filepath.Join(r.folder, "bin")}
	was, err := released.run(t, "sh", "-c", command+" --help")
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, was)
	}
	is, _ := today.run(t, "sh", "-c", command+" --help")
	if !strings.Contains(is, "  "+command+" ") {
		r.broken(t, command, "there is no such command")
		return
	}
	for _, name := range slices.Sorted(maps.Keys(flagsIn(was))) {
		if flagsIn(is)[name] {
			continue
		}
		// A flag may be hidden from the help, and still work.
		if out, _ := today.run(t, "sh", "-c", command+" --help "+name); regexp.MustCompile(`unknown (shorthand )?flag`).MatchString(out) {
			r.broken(t, command+" "+name, out)
		}
	}
	completions, _ := released.run(t, "sh", "-c", strings.Replace(command, "scorebook", "scorebook __complete", 1)+" ''")
	for _, match := range regexp.MustCompile(`(?m)^([a-z][a-z-]*)\t`).FindAllStringSubmatch(completions, -1) {
		if match[1] != "help" && match[1] != "completion" {
			r.checkFlags(t, today, command+" "+match[1])
		}
	}
}

func flagsIn(help string) map[string]bool {
	flags := map[string]bool{}
	for _, match := range regexp.MustCompile(`(?m)^ {2,6}(?:(-\w), )?(--[a-z-]+)`).FindAllStringSubmatch(help, -1) {
		flags[match[1]], flags[match[2]] = true, true
	}
	delete(flags, "")
	return flags
}

// terminal returns one whose folder holds the release's fixtures.
func (r release) terminal(t *testing.T, bin string) terminal {
	folder := t.TempDir()
	if err := os.CopyFS(filepath.Join(folder, "fixtures"), os.DirFS(filepath.Join(r.folder, "fixtures"))); err != nil {
		t.Fatal(err)
	}
	return terminal{folder, bin}
}

// broken reports that something works differently today, unless .ci/corrected excuses it.
func (r release) broken(t *testing.T, what, how string) {
	t.Helper()
	what = filepath.Base(r.folder) + " " + what
	for pattern := range strings.Lines(read(t, "../.ci/corrected")) {
		pattern = strings.TrimSpace(pattern)
		if pattern != "" && !strings.HasPrefix(pattern, "#") && regexp.MustCompile("^(?:"+pattern+")$").MatchString(what) {
			return
		}
	}
	t.Errorf("%s\n\t%s", what, how)
}
