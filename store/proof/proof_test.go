package proof_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/tlog"
	"golang.org/x/text/encoding/unicode"

	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func question(i int64) record.Record { return record.Question{Key: fmt.Sprint(i)} }

// grow returns a log's nodes, and its prefix at each size.
func grow(size int64) (proof.Nodes, []record.Prefix) {
	var tree proof.Tree
	hashes, prefixes := map[proof.Node]record.Hash{}, []record.Prefix{tree.Prefix()}
	for i := range size {
		leaf := proof.Leaf(question(i).ID(), time.UnixMicro(i))
		hashes[proof.Node{Index: i}] = leaf
		tree.Append(0, leaf, func(n proof.Node, hash record.Hash) { hashes[n] = hash })
		prefixes = append(prefixes, tree.Prefix())
	}
	return func(n proof.Node) (record.Hash, error) { return hashes[n], nil }, prefixes
}

func TestRootsAreThoseOfTlog(t *testing.T) {
	nodes, prefixes := grow(70)
	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, i := range indexes {
			hashes = append(hashes, stored[i])
		}
		return hashes, nil
	})
	for i := range int64(70) {
		id := question(i).ID()
		stored = append(stored, must(tlog.StoredHashes(i, binary.BigEndian.AppendUint64(id[:], uint64(i)), reader))...)
		want, resumed := record.Hash(must(tlog.TreeHash(i+1, reader))), must(nodes.Tree(i+1))
		if prefixes[i+1].Root != want || resumed.Prefix().Root != want {
			t.Fatalf("wrong root at size %d", i+1)
		}
	}
}

func TestProofsPassUntilTamperedWith(t *testing.T) {
	const size = 21
	nodes, prefixes := grow(size)
	for i := range int64(size) {
		var in proof.Inclusion
		if err := json.Unmarshal(must(json.Marshal(must(nodes.Include(question(i), i, time.UnixMicro(i), size)))), &in); err != nil {
			t.Fatal(err)
		}
		growth := must(nodes.Extend(i, size))
		if in.Check(prefixes[size]) != nil || growth.Check(prefixes[i], prefixes[size]) != nil {
			t.Fatalf("a sound proof for %d is refused", i)
		}
		other, backdated, rewritten := in, in, prefixes[i]
		other.Record, backdated.Recorded = question(99), time.UnixMicro(i-1)
		rewritten.Root[0] ^= 1
		in.Path[0][0] ^= 1
		if in.Check(prefixes[size]) == nil || growth.Check(rewritten, prefixes[size]) == nil {
			t.Errorf("a changed hash passes for %d", i)
		}
		if in.Path[0][0] ^= 1; other.Check(prefixes[size]) == nil || backdated.Check(prefixes[size]) == nil {
			t.Errorf("a changed record or time passes for %d", i)
		}
	}
}

func TestSignedCheckpoints(t *testing.T) {
	prefix := record.Prefix{Size: 42, Root: record.Hash{7}}
	private, public, _ := proof.GenerateKey("example.org/log")
	_, stranger, _ := proof.GenerateKey("example.org/log")
	signed := must(proof.Sign(prefix, private))
	if got := must(proof.ParseCheckpoint(bytes.ReplaceAll(signed, []byte("\n"), []byte("\r\n")), public)); got.Prefix != prefix {
		t.Errorf("got %v", got)
	}
	for name, c := range map[string]struct {
		text []byte
		key  proof.PublicKey
	}{
		"another key": {signed, stranger},
		"edited":      {bytes.Replace(signed, []byte("\n42\n"), []byte("\n41\n"), 1), public},
		"unsigned":    {[]byte(proof.Checkpoint{Origin: "example.org/log", Prefix: prefix}.String()), public},
	} {
		if _, err := proof.ParseCheckpoint(c.text, c.key); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func TestACheckpointIsReadHoweverItWasKept(t *testing.T) {
	nodes, prefixes := grow(1)
	private, _, _ := proof.GenerateKey("example.org/log")
	_, stranger, _ := proof.GenerateKey("example.org/log")
	unsigned, signed := proof.Checkpoint{Prefix: prefixes[1]}.String(), must(proof.Sign(prefixes[1], private))
	receipt := must(json.Marshal(proof.Receipt{Checkpoint: string(signed), Proof: must(nodes.Include(question(0), 0, time.UnixMicro(0), 1))}))
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder() // as PowerShell redirects
	for name, test := range map[string]struct {
		text   []byte
		signed bool
	}{
		"unsigned":               {[]byte(unsigned), false},
		"with a byte-order mark": {[]byte("\ufeff" + unsigned), false},
		"signed":                 {signed, true},
		"signed, in UTF-16":      {must(utf16.Bytes(signed)), true},
		"in a receipt":           {receipt, true},
		"in a receipt in UTF-16": {must(utf16.Bytes(receipt)), true},
	} {
		if got, isSigned, err := proof.ReadCheckpoint(test.text); err != nil || got.Prefix != prefixes[1] || isSigned != test.signed {
			t.Errorf("%s: got %v, signed %v, %v", name, got, isSigned, err)
		}
		if _, _, err := proof.ReadCheckpoint(test.text, stranger); err == nil {
			t.Errorf("%s: a stranger's key is accepted", name)
		}
	}
}

func Example() {
	// The root of an empty log is the SHA-256 of nothing.
	fmt.Print(proof.Checkpoint{Origin: "example.org/study", Prefix: new(proof.Tree).Prefix()})
	// Output:
	// example.org/study
	// 0
	// 47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=
}
