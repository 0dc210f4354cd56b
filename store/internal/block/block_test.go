package block

import (
	"bytes"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/store/internal/seal"
	"github.com/scorebook/scorebook/store/record"
)

// Only the first bytes of a record matter to a block: they give its kind.
const (
	question = "\x83\x01\x01q"
	outcome  = "\x83\x03\x01out"
)

func twoRecords() *Block {
	b := new(Block)
	b.Reset(5, 0x0102)
	b.Add(record.ID{1}, []byte(question))
	b.Add(record.ID{2}, []byte(outcome))
	return b
}

func TestABlockIsStoredAsSpecified(t *testing.T) {
	const key = "\x00\x00\x00\x00\x00\x00\x00\x05"
	sealed := func(value string) string { return string(seal.Append([]byte(value), []byte(key), []byte(value))) }
	padding := strings.Repeat("\x00", 31)
	want := sealed("\x00\x02"+"\x00\x0a"+"\x00\x00\x00\x00\x00\x00\x01\x02") +
		sealed("\x01"+padding+"\x02"+padding+"\x00\x00\x00\x04\x00\x00\x00\x0a"+question+outcome)
	if got := twoRecords().Append([]byte("before")); string(got) != "before"+want || string(Key(5)) != key {
		t.Errorf("got  %x\nwant %x", got, "before"+want)
	}

	b, ok := Parse([]byte(key), []byte(want))
	if !ok || !Intact([]byte(key), []byte(want)) || b.Recorded != 0x0102 || b.Kinds != KindsOf(record.KindQuestion, record.KindOutcome) {
		t.Fatalf("it is read as %+v", b)
	}
	if *b.ID(6) != (record.ID{2}) || string(b.Data(5)) != question || string(b.Data(6)) != outcome || b.Holds(4) || b.Holds(7) {
		t.Errorf("its records are misread: %+v", b)
	}
	if b.Footprint() < len(want) {
		t.Errorf("its footprint is %d, and it is stored in %d bytes", b.Footprint(), len(want))
	}
}

// A damaged body is still read, to name the record at fault, so that must not panic.
func TestEveryFlipAndCutIsCaught(t *testing.T) {
	key, value := Key(5), twoRecords().Append(nil)
	for bit := range 8 * len(value) {
		flipped := bytes.Clone(value)
		flipped[bit/8] ^= 1 << (bit % 8)
		b, parsed := Parse(key, flipped)
		if parsed != (bit/8 >= headerSize) || parsed && Intact(key, flipped) {
			t.Errorf("a flip of bit %d is missed", bit)
		}
		for position := b.First; position < b.End(); position++ {
			if data := b.Data(position); len(data) > len(question+outcome) {
				t.Errorf("a flip of bit %d gives the record %q", bit, data)
			}
		}
		if _, parsed := Parse(key, value[:bit/8]); parsed && Intact(key, value[:bit/8]) {
			t.Errorf("a cut at byte %d is missed", bit/8)
		}
	}
	if _, parsed := Parse(Key(6), value); parsed {
		t.Error("a block is accepted at another position")
	}
}

func TestABlockFillsByCountOrBySize(t *testing.T) {
	for size, want := range map[int]int{10: 256, 1 << 10: 64, 1 << 20: 1} {
		var b Block
		for !b.Full() {
			b.Add(record.ID{}, make([]byte, size))
		}
		if b.Count != want {
			t.Errorf("it takes %d records of %d bytes, want %d", b.Count, size, want)
		}
	}
}

func TestACloneOutlivesTheReuseOfItsBlock(t *testing.T) {
	b := twoRecords()
	want, clone := b.Append(nil), b.Clone()
	b.Reset(7, 0)
	b.Add(record.ID{3}, []byte("other bytes"))
	if !bytes.Equal(clone.Append(nil), want) {
		t.Error("the clone changed")
	}
}

func TestHolding(t *testing.T) {
	blocks := []Block{{First: 5, Count: 2}, {First: 7, Count: 1}}
	for position, want := range map[int64]*Block{4: nil, 5: &blocks[0], 6: &blocks[0], 7: &blocks[1], 8: nil} {
		if got := Holding(blocks, position); got != want {
			t.Errorf("position %d is in %v, want %v", position, got, want)
		}
	}
}

func TestLaterKindsAreUnknown(t *testing.T) {
	for kind := range record.Kind(255) {
		if isUnknown := KindsOf(kind)&Unknown != 0; isUnknown != (kind > record.KindBlock) {
			t.Errorf("%v: unknown is %v", kind, isUnknown)
		}
	}
}
