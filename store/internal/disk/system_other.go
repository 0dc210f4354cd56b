//go:build !linux

package disk

import bolt "go.etcd.io/bbolt"

// releasePages leaves it to the system to reclaim the file's pages.
func releasePages(*bolt.Tx) {}
