package index

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

func spansOf(runs []Run) (spans []int64) {
	for _, r := range runs {
		spans = append(spans, r.Span())
	}
	return spans
}

// storeWrites returns the runs that are stored after writes of the given sizes, and the digest of each position.
func storeWrites(t *testing.T, writes ...int64) (stored []Run, digests []uint64) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range writes {
		x := Indexer{Start: int64(len(digests)), End: int64(len(digests))}
		for range n {
			digests = append(digests, random.Uint64())
			x.Add(digestFrom(digests[len(digests)-1]), [32]byte{})
		}
		added, err := Absorb(stored, x.Finish())
		if err != nil {
			t.Fatal(err)
		}
		stored = slices.DeleteFunc(stored, func(r Run) bool { return r.Start >= added[0].Start })
		stored = append(stored, added...)
	}
	return stored, digests
}

func digestFrom(n uint64) (digest [32]byte) {
	binary.BigEndian.PutUint64(digest[:], n)
	return digest
}

// Merging too little slows every lookup, and merging too much slows every
// write. Neither changes an answer, so the runs themselves are checked.
func TestARunAbsorbsThoseUnderTwiceItsSpan(t *testing.T) {
	for _, test := range []struct{ writes, want []int64 }{
		{[]int64{1, 1}, []int64{2}},
		{[]int64{20, 10}, []int64{20, 10}},
		{[]int64{19, 10}, []int64{29}},
		{[]int64{1, 50}, []int64{51}},
		{[]int64{40, 8, 4, 2, 1, 1}, []int64{40, 16}},
	} {
		runs, digests := storeWrites(t, test.writes...)
		if got := spansOf(runs); !slices.Equal(got, test.want) {
			t.Errorf("writes of %v left runs of %v, want %v", test.writes, got, test.want)
		}
		for _, r := range runs {
			for position := r.Start; position < r.End(); position++ {
				key := KeyOf(digestFrom(digests[position]))
				if found, err := r.Lists[ByID].Find(nil, r.Start, key, key); err != nil || !slices.Equal(found, []int64{position}) {
					t.Errorf("after writes of %v, position %d is found at %v: %v", test.writes, position, found, err)
				}
			}
		}
	}
}

func TestRunsMergeUpToTheLongestSpan(t *testing.T) {
	if testing.Short() {
		t.Skip("it indexes eight million positions")
	}
	const half = MaxSpan / 2
	for second, want := range map[int64][]int64{half: {MaxSpan}, half + 1: {half, half + 1}} {
		if runs, _ := storeWrites(t, half, second); !slices.Equal(spansOf(runs), want) {
			t.Errorf("runs of %v, want %v", spansOf(runs), want)
		}
	}
}
