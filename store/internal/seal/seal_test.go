package seal

import (
	"bytes"
	"testing"
)

// The CRC-32C of "123456789" is the algorithm's published check value.
func TestASealIsTheCRCOfKeyAndValue(t *testing.T) {
	if got := Append([]byte("kept"), []byte("1234"), []byte("56789")); string(got) != "kept\xe3\x06\x92\x83" {
		t.Errorf("got %x", got)
	}
}

func TestOnlyTheSealedValueOpens(t *testing.T) {
	key := []byte("key")
	for _, value := range []string{"", "value"} {
		sealed := Append([]byte(value), key, []byte(value))
		if got, ok := Open(key, sealed); !ok || string(got) != value {
			t.Errorf("%q opens as %q, %v", value, got, ok)
		}
		if _, ok := Open([]byte("another"), sealed); ok {
			t.Errorf("%q opens under another key", value)
		}
		for bit := range 8 * len(sealed) {
			flipped := bytes.Clone(sealed)
			flipped[bit/8] ^= 1 << (bit % 8)
			_, opensFlipped := Open(key, flipped)
			_, opensCut := Open(key, sealed[:bit/8])
			if opensFlipped || opensCut {
				t.Errorf("%q opens with a flip or a cut at bit %d", value, bit)
			}
		}
	}
}
