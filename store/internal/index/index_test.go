package index

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestListsAndTablesFindWhatAMapDoes(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfN(rapid.Map(rapid.Uint64(), func(n uint64) Key { return Key(n &^ offsetMask) }), 1, 400).Draw(t, "keys")
		cut := rapid.IntRange(0, len(keys)).Draw(t, "cut")
		var early, late, whole Table
		want := map[Key][]int64{}
		for i, key := range keys {
			if want[key] = append(want[key], int64(i)); i < cut {
				early.Add(key, int64(i))
			} else {
				late.Add(key, int64(i-cut))
			}
			whole.Add(key, int64(i))
			from := rapid.Int64Range(0, int64(i)).Draw(t, "from")
			found := whole.Find(nil, 0, key, from)
			if slices.ContainsFunc(want[key], func(p int64) bool { return p >= from && !slices.Contains(found, p) }) {
				t.Fatalf("the table finds %v from %d, want %v", found, from, want[key])
			}
		}
		list, err := Merge(early.Drain(), late.Drain(), int64(cut))
		if err != nil || list.Check(keys, func(int64) {}) != nil {
			t.Fatal("the merged list is not sound")
		}
		list[rapid.IntRange(0, len(list)-1).Draw(t, "byte")] ^= rapid.SampledFrom([]byte{0, 1, 128}).Draw(t, "flip")
		for key, positions := range want { // damage may give an error, and never a wrong answer
			if found, err := list.Find(nil, 0, key, key); err == nil && !slices.Equal(found, positions) {
				t.Fatalf("the list finds %v, want %v", found, positions)
			}
		}
	})
}
