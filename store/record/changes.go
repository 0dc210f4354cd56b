package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Changes describes, for people, how two valid records differ: for example
// "value 1 → 0". Evidence is no difference. It is empty if there is none.
func Changes(before, after Record) string {
	old, current := jsonFields(before), jsonFields(after)
	names := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(current))
	slices.Sort(names)
	var changes []string
	for _, name := range slices.Compact(names) {
		if was, is := string(old[name]), string(current[name]); was != is && name != "evidence" {
			was, is = fromFirstDifference(was, is)
			changes = append(changes, fmt.Sprintf("%s %.*s → %.*s", name, valueRoom, cmp.Or(was, "none"), valueRoom, cmp.Or(is, "none")))
		}
	}
	return strings.Join(changes, ", ")
}

func jsonFields(r Record) (fields map[string]json.RawMessage) {
	if text, err := appendJSON(nil, r.wire()); err == nil {
		_ = json.Unmarshal(text, &fields) // It is an object, and was just written.
	}
	if void := fields["void"]; void != nil { // Readers take "annulled" for an outcome's value.
		fields["value"] = void
		delete(fields, "void")
	}
	return fields
}

// valueRoom is how many characters of a value are shown.
const valueRoom = 120

// fromFirstDifference drops most of the start that two values share, if that would leave no room to show where they differ.
func fromFirstDifference(was, is string) (string, string) {
	const context = 20
	a, b := []rune(was), []rune(is)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same < valueRoom-context {
		return was, is
	}
	return "…" + string(a[same-context:]), "…" + string(b[same-context:])
}
