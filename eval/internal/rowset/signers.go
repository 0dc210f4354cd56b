package rowset

import (
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/rules"
)

// Signers returns who signed the stamps that witness the scored rows, in the order in which they are met.
func (s *Set) Signers() (signers []ledger.Signer) {
	if !s.Ledger.HasStamps() {
		return nil
	}
	for i := range s.Rows {
		row := &s.Rows[i]
		if !row.Marks.Has(Witnessed) || row.Marks.Has(Derived) || s.Status(row) != rules.Scored {
			continue
		}
		if signer := s.Ledger.SignerOf(int64(s.Version(row).Position)); !slices.Contains(signers, signer) {
			signers = append(signers, signer)
		}
	}
	return signers
}
