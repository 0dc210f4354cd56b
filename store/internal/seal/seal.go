// Package seal adds checksums to stored bytes. bbolt has none of its own, and
// would hand back damaged values without a word.
package seal

import (
	"encoding/binary"
	"hash/crc32"
)

// Size is the number of bytes that a seal adds.
const Size = crc32.Size

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func sum(key, value []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, value)
}

// Append appends to dst the CRC-32C of key and value. Covering the key ties
// the value to its place.
func Append(dst, key, value []byte) []byte {
	return binary.BigEndian.AppendUint32(dst, sum(key, value))
}

// Open splits a value from the seal that follows it, and checks one against the other.
func Open(key, sealed []byte) (value []byte, ok bool) {
	n := len(sealed) - Size
	if n < 0 {
		return nil, false
	}
	return sealed[:n], binary.BigEndian.Uint32(sealed[n:]) == sum(key, sealed[:n])
}
