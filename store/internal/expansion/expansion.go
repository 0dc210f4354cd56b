// Package expansion limits how far a compressed file may expand, so that a
// small one cannot fill the memory or the disk.
package expansion

// MaxRatio is how many times its size a large file may expand to. Tables and
// logs of forecasts shrink between 3 and 50 times.
const MaxRatio = 500

// Limit returns the most bytes that packed bytes may expand to.
func Limit(packed int64) int64 {
	const free = 64 << 20 // to which any file may expand
	return max(free, MaxRatio*packed)
}
