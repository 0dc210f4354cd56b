package disk

import "os"

func unlock(file *os.File) { _ = file.Close() }

// syncDirectory has nothing to do: Windows cannot sync a directory.
func syncDirectory(string) error { return nil }
