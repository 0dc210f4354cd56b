//go:build !linux && !darwin

package replace

import "errors"

// Exchange would make two paths change places in one step, which this system cannot do.
func Exchange(_, _ string) error { return errors.ErrUnsupported }
