package exact

import (
	"math"
	"testing"
)

func TestLogAndExpAreNearThoseOfPackageMath(t *testing.T) {
	for x := -690.0; x < 690; x += 0.37 {
		y := math.Exp(x)
		if math.Abs(Exp(x)/y-1) > 2e-13 || math.Abs(Log(y)-math.Log(y)) > 1e-15*max(math.Abs(x), 1) {
			t.Fatalf("at %v: %v for %v, and %v", x, Exp(x), y, Log(y))
		}
	}
}
