package exact

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestAgainstRationals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var halves [2]Sum
		want, n := new(big.Rat), 1+random.IntN(30)
		for range n {
			x := math.Ldexp(random.NormFloat64(), random.IntN(120)-60)
			if random.IntN(2) == 0 {
				x = math.Ldexp(1, random.IntN(3)*53-53) // ties
			}
			halves[random.IntN(2)].Add(x)
			want.Add(want, new(big.Rat).SetFloat64(x))
		}
		halves[0].Merge(&halves[1])
		total, _ := want.Float64()
		mean, _ := want.Quo(want, big.NewRat(int64(n), 1)).Float64()
		if got := halves[0].Total(); got != total {
			t.Fatalf("total %v, want %v", got, total)
		}
		if got := halves[0].Mean(); got != mean {
			t.Fatalf("mean %v, want %v", got, mean)
		}
	}
	same := func(x float64) float64 { return x }
	if Mean([]float64{0.1, 0.1, 0.1}, same) != 0.1 || !math.IsInf(Mean([]float64{1, math.Inf(1), 2}, same), 1) || !math.IsNaN(Mean(nil, same)) {
		t.Error("wrong mean of equal, infinite or no terms")
	}
}
