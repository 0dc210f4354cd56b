package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"scorebook": func() {
		if today := os.Getenv("TODAY"); today != "" {
			now = func() time.Time { return noonOf(today) }
		}
		main()
	}})
}

func noonOf(date string) time.Time { return must(time.Parse(time.DateOnly, date)).Add(12 * time.Hour) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// TestScripts runs the command as a user would. Besides testscript's own commands:
//
//	status N ARGS...     runs scorebook, which must exit with N
//	json PATH VALUE...   checks values in the JSON on stdout, numbers to 1e-12
//	keep NAME PATH       sets a variable to a value in that JSON
//	findings CODE...     checks that the JSON on stdout has these findings, and no others
//	expand FILE          writes FILE from FILE.in, with its variables expanded
//	world                writes the tables that world_test.go describes
//	authority            starts a time-stamp authority at $TSA, whose root is in root.pem
//	provider N           starts a model at $PROVIDER, which refuses the key after N answers
//
// A path is like summary.0.mean, and # is a length. $DATA is the reference
// data, [data] says whether it is there, and $FIXTURES is the synthetic data.
// $TODAY, if it is set, is the date on the command's clock.
func TestScripts(t *testing.T) { runScripts(t, "testdata") }

// TestWaysToFlatterAScore has a script for each way in doc/audit.md, with an honest twin.
func TestWaysToFlatterAScore(t *testing.T) { runScripts(t, "testdata/ways") }

func runScripts(t *testing.T, folder string) {
	data := os.Getenv("SCOREBOOK_REFERENCE_DATA")
	fixtures, err := filepath.Abs("../../fixtures")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: folder,
		Setup: func(env *testscript.Env) error {
			env.Setenv("DATA", data)
			env.Setenv("FIXTURES", fixtures)
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "data" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return data != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":   checkStatus,
			"json":     checkJSON,
			"findings": checkFindings,
			"expand": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]+".in"), ts.Getenv)), 0o600))
			},
			"world":     writeWorld,
			"authority": startAuthority,
			"provider":  startProvider,
			"keep":      func(ts *testscript.TestScript, _ bool, args []string) { ts.Setenv(args[0], lookUp(ts, args[1])) },
		},
	})
}

func checkStatus(ts *testscript.TestScript, _ bool, args []string) {
	got, err := 0, ts.Exec("scorebook", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func checkJSON(ts *testscript.TestScript, _ bool, args []string) {
	for ; len(args) > 0; args = args[2:] {
		got, want := lookUp(ts, args[0]), args[1]
		x, errX := strconv.ParseFloat(got, 64)
		y, errY := strconv.ParseFloat(want, 64)
		if near := errX == nil && errY == nil && math.Abs(x-y) <= 1e-12; got != want && !near {
			ts.Fatalf("%s is %s, want %s", args[0], got, want)
		}
	}
}

func checkFindings(ts *testscript.TestScript, _ bool, want []string) {
	path := "findings"
	if lookUp(ts, path+".#") == "absent" {
		path = "0.findings"
	}
	var got []string
	for i := range must(strconv.Atoi(lookUp(ts, path+".#"))) {
		got = append(got, lookUp(ts, fmt.Sprint(path, ".", i, ".code")))
	}
	if !slices.Equal(got, want) {
		ts.Fatalf("the findings are %v, want %v", got, want)
	}
}

func lookUp(ts *testscript.TestScript, path string) string {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for step := range strings.SplitSeq(path, ".") {
		var found bool
		switch node := value.(type) {
		case map[string]any:
			if value, found = node[step]; step == "#" {
				return strconv.Itoa(len(node))
			}
		case []any:
			if step == "#" {
				return strconv.Itoa(len(node))
			}
			i, err := strconv.Atoi(step)
			if found = err == nil && i < len(node); found {
				value = node[i]
			}
		}
		if !found {
			return "absent"
		}
	}
	if value == nil {
		return "null"
	}
	return fmt.Sprint(value)
}
