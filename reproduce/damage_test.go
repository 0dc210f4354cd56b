package reproduce_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

var damages = flag.Int("damages", 60, "how many damaged copies TestRandomDamage tries")

// TestMain makes the test binary a reader when TestRandomDamage starts it as
// one, so that a crash or a hang inside bbolt is counted and not fatal.
func TestMain(m *testing.M) {
	if path := os.Getenv("REPRODUCE_TEST_READ"); path != "" {
		fmt.Print(observe(path))
		return
	}
	os.Exit(m.Run())
}

// observe returns, a line each, everything that a store claims.
func observe(path string) string {
	book, err := store.Open(path, store.ReadOnly())
	if err != nil {
		return ""
	}
	defer book.Close()
	var claims strings.Builder
	ctx, log := context.Background(), book.Snapshot()
	if report, err := eval.Evaluate(ctx, log, lenient); err == nil {
		fmt.Fprintln(&claims, "score", report.ID(), report.Mean.Value)
	}
	findings, _ := reproduce.All(ctx, log)
	for _, f := range findings {
		if f.Status != reproduce.Unavailable {
			fmt.Fprintln(&claims, f.Status, f.ID)
		}
	}
	if problems, err := book.Verify(ctx); err == nil && len(problems) == 0 {
		var export bytes.Buffer
		err := log.Export(ctx, &export)
		fmt.Fprintln(&claims, "clean", record.Sum(export.Bytes()), err)
	}
	return claims.String()
}

// A damaged store may fall silent, or fall back to the commit before its last,
// but must never claim what was not true.
func TestRandomDamage(t *testing.T) {
	book, path := newBook(t, 400)
	truths := ""
	for i := range 4 {
		q := record.Question{Key: fmt.Sprint("question-", 2*i)}
		no := record.Outcome{Question: q.ID(), Answer: record.No}
		if i%2 == 0 {
			must(book.Append(t.Context(), record.Correct(no.ID(), record.Outcome{Question: q.ID(), Answer: record.Yes}, "revised")))
		} else {
			save(t, book, evaluate(t, book, lenient).Records())
		}
		must(0, book.Close())
		truths += observe(path)
		book = must(store.Open(path))
	}
	must(0, book.Close())
	sound, whole := must(os.ReadFile(path)), observe(path)
	used := len(bytes.TrimRight(sound, "\x00"))
	random, outcomes := rand.New(rand.NewPCG(5, 5)), map[string]int{}
	for i := range *damages {
		damaged := bytes.Clone(sound)
		switch at := random.IntN(used); i % 4 {
		case 0:
			damaged = damaged[:at]
		case 1: // where bbolt keeps its own structure
			damaged[at/4096*4096+random.IntN(96)] ^= 1 << random.IntN(8)
		default:
			damaged[at] ^= 1 << random.IntN(8)
		}
		copyPath := filepath.Join(filepath.Dir(path), "damaged.book")
		must(0, os.WriteFile(copyPath, damaged, 0o600))
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		reader := exec.CommandContext(ctx, must(os.Executable()))
		reader.Env = append(os.Environ(), "REPRODUCE_TEST_READ="+copyPath)
		claims, err := reader.Output()
		cancel()
		for claim := range strings.Lines(string(claims)) {
			if !strings.Contains(truths, claim) {
				t.Errorf("damage %d: false claim %s", i, claim)
			}
		}
		switch {
		case err != nil:
			outcomes["crashed or hung"]++
			t.Errorf("damage %d: %v", i, err)
		case string(claims) == whole:
			outcomes["harmless"]++
		case strings.Contains(string(claims), "clean"):
			outcomes["lost the last commit"]++
		default:
			outcomes["detected"]++
		}
	}
	if t.Log(outcomes); outcomes["detected"] == 0 {
		t.Error("no damage was detected")
	}
}
