package publish_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/publish"
	"github.com/scorebook/scorebook/store"
)

// TestKillingAtEachStep kills a publisher before each call that changes the file system's names, one run for each.
func TestKillingAtEachStep(t *testing.T) {
	if export := os.Getenv("PUBLISH_AND_BE_KILLED"); export != "" {
		runtime.LockOSThread() // strace counts each thread's calls apart.
		must(publish.Write(t.Context(), must(store.Read(t.Context(), export)).Snapshot(), os.Getenv("PUBLISH_IN")))
		return
	}
	if _, err := exec.LookPath("strace"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if testing.Short() {
		t.Skip("it starts over a hundred processes")
	}
	s := newStudy(t)
	s.name("main", analysis.ComparisonSpec{Names: []string{"a", "b"}, Resamples: 100})
	s.publish()
	save(s.dir, "tables/mine.txt", "mine")
	old := contents(s.dir)
	s.flip(0)
	s.name("main", nil) // This has no plot, so one file is to be removed.
	s.publish()
	next, export := contents(s.dir), filepath.Join(s.dir, "log.cbor.gz")

	for _, c := range []struct {
		call       string
		hasStandIn bool
	}{{"renameat", true}, {"renameat2", true}, {"linkat", true}, {"unlinkat", true}, {"mkdirat", true}, {"renameat", false}} {
		for step := 1; ; step++ {
			parent := t.TempDir()
			s.dir = filepath.Join(parent, "paper")
			for name, content := range old {
				save(s.dir, name, content)
			}
			if !c.hasStandIn {
				save(parent, ".paper.scorebook-draft", "a file is in its place")
			}
			victim := exec.CommandContext(t.Context(), "strace", "-f", "-o", os.DevNull, "-e", "trace=?"+c.call,
				"-e", fmt.Sprintf("inject=?%s:signal=KILL:when=%d", c.call, step), os.Args[0], "-test.run", "^TestKillingAtEachStep$")
			victim.Env = append(os.Environ(), "PUBLISH_AND_BE_KILLED="+export, "PUBLISH_IN="+s.dir)
			out, err := victim.CombinedOutput()
			if victim.ProcessState.ExitCode() > 0 || (err == nil && step == 1 && c.call != "renameat") { // Some processors have only renameat2.
				t.Fatalf("%v, step %d: %v: %s", c, step, err, out)
			}
			left := contents(s.dir)
			maps.DeleteFunc(left, func(name, _ string) bool { return strings.HasPrefix(name, ".scorebook-") })
			if c.hasStandIn && !maps.Equal(left, old) && !maps.Equal(left, next) {
				t.Errorf("%v, step %d: the folder is neither the old nor the new", c, step)
			}
			s.publish()
			if !maps.Equal(contents(s.dir), next) || (c.hasStandIn && len(must(os.ReadDir(parent))) != 1) {
				t.Errorf("%v, step %d: publishing again leaves drafts, or other files", c, step)
			}
			if err == nil {
				t.Logf("%v: %d kills", c, step-1)
				break
			}
		}
	}
}
