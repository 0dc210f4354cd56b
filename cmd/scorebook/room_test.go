package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const adviceOnRoom = "save only the evaluation"

func TestTooManyGroupsToSaveAreRefusedBeforehand(t *testing.T) {
	for line, forecasters := range map[string]int{"calibration --lenient --save": 20_000, "evaluate --lenient --name all": 105_000} {
		table := []byte("question,forecaster,probability,outcome\n")
		for f := range forecasters {
			table = fmt.Appendf(table, "q,f%d,0.3,1\n", f)
		}
		path := filepath.Join(t.TempDir(), "table.csv")
		must(0, os.WriteFile(path, table, 0o600))
		var complaint strings.Builder
		scorebook := func(args ...string) status {
			return run(t.Context(), append(args, "--store", path+".book"), nil, io.Discard, &complaint)
		}
		if scorebook("import", path) != success || scorebook(strings.Fields(line)...) != refused {
			t.Fatalf("%s was not refused: %s", line, &complaint)
		}
		count := fmt.Sprintf("the figures of %d groups", forecasters)
		if text := complaint.String(); !strings.Contains(text, count) || !strings.Contains(text, adviceOnRoom) {
			t.Errorf("%s said %s", line, text)
		}
	}
}
