package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"scorebook": main}) }

// TestScripts runs the command as a user would. Besides testscript's own commands:
//
//	status N ARGS...     runs scorebook, which must exit with N
//	json PATH VALUE...   checks values in the JSON on stdout, numbers to 1e-12
//	keep NAME PATH       sets a variable to a value in that JSON
//
// A path is like summary.0.mean, and # is a length. $DATA is the reference
// data, [data] says whether it is there, and $FIXTURES is the synthetic data.
func TestScripts(t *testing.T) {
	data := os.Getenv("SCOREBOOK_REFERENCE_DATA")
	fixtures, err := filepath.Abs("../../fixtures")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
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
			"status": checkStatus,
			"json":   checkJSON,
			"keep":   func(ts *testscript.TestScript, _ bool, args []string) { ts.Setenv(args[0], lookUp(ts, args[1])) },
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
