package index

import (
	"slices"
	"testing"
)

func TestCheckComparesAListWithTheRecordsKeys(t *testing.T) {
	const a, b, c = Key(5) << 56, Key(9) << 56, Key(7) << 56
	var table Table
	table.Add(a, 0)
	table.Add(b, 1)
	table.Add(a, 3)
	list := table.Drain()
	for name, test := range map[string]struct {
		keys  []Key
		sound bool
	}{
		"as it was written":          {[]Key{a, b, None, a}, true},
		"a record that is unread":    {[]Key{a, Unknown, Unknown, a}, true},
		"a record with no entry":     {[]Key{a, b, c, a}, false},
		"an entry under another key": {[]Key{a, c, None, a}, false},
		"an entry with no record":    {[]Key{a, None, None, a}, false},
		"an entry past the end":      {[]Key{a, b, None}, false},
	} {
		var shared []int64
		err := list.Check(test.keys, func(offset int64) { shared = append(shared, offset) })
		if (err == nil) != test.sound || (test.sound && !slices.Equal(shared, []int64{3})) {
			t.Errorf("%s: got %v, with shared keys at %v", name, err, shared)
		}
	}
}
