package doc

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// recorder stands in for the command in a script. It runs each call with --json
// in a copy of the folder, and then as it was written, and notes what both gave.
const recorder = `scorebook() {
	cp -R . "$CALLS.copy"
	json=$(cd "$CALLS.copy" && command scorebook "$@" --json 2>/dev/null)
	rm -rf "$CALLS.copy"
	command scorebook "$@"
	printf '%s\037%s\037%s\036' "$*" $? "$json" >>"$CALLS"
}
`

// A call is what one command line gave.
type call struct {
	args, status string
	json         any // nil if it printed none
}

// checkCommands runs the manual's command lines with the release's command and
// with today's, and compares what they give.
func (r release) checkCommands(t *testing.T, bin string) {
	compared := 0
	for page, text := range r.pages {
		for _, script := range scriptsIn(page, text) {
			released, today := r.record(t, filepath.Join(r.folder, "bin"), script), r.record(t, bin, script)
			if len(released) != len(today) {
				t.Fatalf("%s: %d calls were made, and now %d", page, len(released), len(today))
			}
			for i, was := range released {
				what := page + ": " + was.args + ": "
				if is := today[i]; is.status != was.status {
					r.broken(t, what+"exit status", "it was "+was.status+", and is "+is.status)
				} else if was.json != nil {
					compared++
					compareJSON("", was.json, is.json, func(path, how string) { r.broken(t, what+path, how) })
				}
			}
		}
	}
	if compared == 0 {
		t.Error("no command printed JSON")
	}
}

// scriptsIn returns a page's sh blocks as one script, and its transcripts as others.
func scriptsIn(name, page string) []string {
	scripts := []string{strings.Join(blocks(page, "sh"), "")}
	for _, transcript := range transcriptsIn(name, page) {
		var script strings.Builder
		for _, step := range strings.Split("\n"+transcript, "\n$ ")[1:] {
			command, shown, _ := strings.Cut(strings.TrimSuffix(step, "\n"), "\n")
			if name, isFile := strings.CutPrefix(command, "cat "); isFile {
				command = "cat >" + name + " <<'END'\n" + shown + "\nEND"
			}
			script.WriteString(command + "\n")
		}
		scripts = append(scripts, script.String())
	}
	// These would install the command, or reach a provider or a source.
	reachesOut := regexp.MustCompile(`(?m)^(go|curl) |scorebook (benchmark (tick|serve|submit)|study (check|run)|serve|stamp)\b`)
	return slices.DeleteFunc(scripts, func(script string) bool { return script == "" || reachesOut.MatchString(script) })
}

func (r release) record(t *testing.T, bin, script string) (calls []call) {
	notes := filepath.Join(t.TempDir(), "calls")
	// The statuses are in the notes, since the manual shows refusals too.
	_, _ = r.terminal(t, bin).run(t, "sh", "-c", `CALLS=$1; : >"$CALLS"; `+recorder+script, "sh", notes)
	for note := range strings.SplitSeq(read(t, notes), "\036") {
		if fields := strings.Split(note, "\037"); len(fields) == 3 {
			c := call{args: fields[0], status: fields[1]}
			_ = json.Unmarshal([]byte(fields[2]), &c.json) // Some flags choose another format.
			calls = append(calls, c)
		}
	}
	return calls
}

// isCode matches a status, a reason or a name. Other text may be reworded, and IDs depend on the clock.
var isCode = regexp.MustCompile(`^[a-z_]+$`).MatchString

// compareJSON calls differs for each key, figure or code of was that is not the same in is. More may be added.
func compareJSON(path string, was, is any, differs func(path, how string)) {
	same := true
	switch was := was.(type) {
	case map[string]any:
		object, _ := is.(map[string]any)
		for key, value := range was {
			if now, found := object[key]; found {
				compareJSON(path+"."+key, value, now, differs)
			} else {
				differs(path+"."+key, "the key is gone")
			}
		}
	case []any:
		list, _ := is.([]any)
		for i, value := range was {
			if code := codeOf(value); code != nil { // A new finding may come before the old ones.
				i = slices.IndexFunc(list, func(now any) bool { return codeOf(now) == code })
			}
			if i < 0 || i >= len(list) {
				differs(path+"[]", fmt.Sprintf("%.200s is gone", fmt.Sprint(value)))
				continue
			}
			compareJSON(path+"[]", value, list[i], differs)
			list = slices.Clone(list)
			list[i] = nil // so that the next with this code is matched with another
		}
	case float64:
		now, isNumber := is.(float64)
		same = isNumber && math.Abs(now-was) <= 1e-9*max(1, math.Abs(was))
	case string:
		_, isText := is.(string)
		same = isText && (is == was || !isCode(was))
	case bool:
		same = is == was
	}
	if !same {
		differs(path, fmt.Sprintf("it was %.200s, and is %.200s", fmt.Sprint(was), fmt.Sprint(is)))
	}
}

func codeOf(value any) any {
	object, _ := value.(map[string]any)
	return object["code"]
}

func TestCompareJSONAllowsOnlyAdditionsAndRewording(t *testing.T) {
	const was = `{"mean":0.25,"ok":true,"status":"match","text":"a sentence","findings":[{"code":"late","n":1}],"ranks":[1,2]}`
	for _, test := range []struct{ old, new, want string }{
		{`"a sentence"`, `"other words","more":1`, ""},
		{`[{`, `[{"code":"early","n":5},{`, ""},
		{`0.25`, `0.2500001`, ".mean"},
		{`"mean"`, `"average"`, ".mean"},
		{`true`, `false`, ".ok"},
		{`"match"`, `"mismatch"`, ".status"},
		{`"late"`, `"early"`, ".findings[]"},
		{`"n":1`, `"n":null`, ".findings[].n"},
		{`[1,2]`, `[1]`, ".ranks[]"},
	} {
		var before, after any
		if json.Unmarshal([]byte(was), &before) != nil || json.Unmarshal([]byte(strings.Replace(was, test.old, test.new, 1)), &after) != nil {
			t.Fatalf("%s is not JSON", test.new)
		}
		got := ""
		compareJSON("", before, after, func(path, _ string) { got += path })
		if got != test.want {
			t.Errorf("%s for %s differs at %q, want %q", test.new, test.old, got, test.want)
		}
	}
}
