package table

import (
	"iter"
)

// Count adds one to n if the condition holds.
func Count(n *int, condition bool) {
	if condition {
		*n++
	}
}

// Runs yields the stretches of items that are alike.
func Runs[T any](items []T, alike func(a, b T) bool) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for start := 0; start < len(items); {
			end := start + 1
			for end < len(items) && alike(items[start], items[end]) {
				end++
			}
			if !yield(items[start:end]) {
				return
			}
			start = end
		}
	}
}
