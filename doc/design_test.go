// Package doc holds the manual, and the tests that keep it true.
package doc

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/scorebook/scorebook/"

// mayImport is the table in architecture.md. A package may also import whatever those may.
var mayImport = map[string][]string{
	"store/record":        {},
	"store/proof":         {"store/record"},
	"store":               {"store/proof"},
	"internal/imported":   {"store"},
	"internal/words":      {},
	"store/ingest":        {"internal/imported"},
	"store/stamp":         {"store"},
	"rules":               {"store/record"},
	"rules/resolve":       {"store/record"},
	"eval":                {"internal/imported", "internal/words", "rules"},
	"eval/analysis":       {"eval"},
	"eval/plan":           {"eval/analysis"},
	"eval/ranking":        {"eval", "rules/resolve"},
	"eval/render":         {"eval/analysis", "eval/ranking"},
	"eval/study":          {"eval/analysis"},
	"eval/llm":            {"eval/study"},
	"eval/benchmark":      {"eval/ranking"},
	"eval/publish":        {"eval/publish/folder", "eval/render", "internal/replace"},
	"eval/publish/folder": {"internal/release", "reproduce"},
	"internal/release":    {},
	"internal/replace":    {},
	"reproduce":           {"eval/analysis", "eval/ranking"},
}

// online lists the packages that may touch the network, by themselves or through web.
var online = []string{"store/stamp", "eval/study", "eval/llm", "eval/benchmark"}

// web is the HTTP helper. It lies under eval so that the online packages can
// share it, and counts as the network for whoever imports it.
const web = module + "eval/internal/web"

var network = []string{"net", "net/http", web}

func reaches(from, to string) bool {
	return from == to || slices.ContainsFunc(mayImport[from], func(next string) bool { return reaches(next, to) })
}

// owner returns the public package that a package is, or is internal to.
func owner(path string) string {
	public, _, _ := strings.Cut(strings.TrimPrefix(path, module), "/internal/")
	return public
}

func list(t *testing.T, args ...string) []string {
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestImportsRunOneWay(t *testing.T) {
	pure := []string{"store/record", "store/proof", "rules", "rules/resolve"}
	for _, line := range list(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../store/...", "../rules/...", "../eval/...", "../reproduce/...", "../internal/...") {
		paths := strings.Fields(line)
		from := owner(paths[0])
		if mayImport[from] == nil {
			t.Errorf("%s is not in the design", from)
		}
		for _, to := range paths[1:] {
			if (strings.HasPrefix(to, module) && !reaches(from, owner(to))) ||
				(slices.Contains(network, to) && !slices.Contains(online, from) && paths[0] != web) ||
				(to == "os" && slices.Contains(pure, from)) || to == "log" ||
				(strings.HasPrefix(to, "go.etcd.io/bbolt") && paths[0] != module+"store/internal/disk") {
				t.Errorf("%s imports %s", paths[0], to)
			}
		}
	}
}

func TestTheCoreLinksLittle(t *testing.T) {
	allowed := []string{module, "go.etcd.io/bbolt", "github.com/fxamacker/cbor/v2", "lukechampine.com/blake3", "github.com/google/go-cmp",
		"golang.org/x/", "gonum.org/v1/gonum", "github.com/x448/float16", "github.com/klauspost/cpuid"} // the last two for cbor and blake3
	for _, path := range list(t, "-deps", "-f", `{{if or (not .Standard) (eq .ImportPath "net/http")}}{{.ImportPath}}{{end}}`,
		"../store", "../rules", "../eval", "../reproduce", "../eval/publish/folder") {
		if !slices.ContainsFunc(allowed, func(prefix string) bool { return strings.HasPrefix(path, prefix) }) {
			t.Errorf("the core links %s", path)
		}
	}
}
