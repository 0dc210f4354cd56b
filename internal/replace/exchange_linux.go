package replace

import "golang.org/x/sys/unix"

// Exchange makes two paths change places in one step. Not every file system can.
func Exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}
