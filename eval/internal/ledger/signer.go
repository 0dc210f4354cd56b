package ledger

import (
	"bytes"
	"cmp"
	"crypto/x509/pkix"
	"encoding/asn1"
	"slices"
)

// A Signer is who a time-stamp says that it is from. Nothing here checks that.
type Signer struct {
	Name string
	// SelfSigned says that the signer issued its own certificate, or that the token has no certificate.
	SelfSigned bool
}

// A certificate names only the leading fields of an X.509 one. Package x509 would bring the network into the core.
type certificate struct {
	Content struct {
		Version                                      int `asn1:"optional,explicit,tag:0"`
		Serial, Algorithm, Issuer, Validity, Subject asn1.RawValue
	}
}

// readSigner returns the signer that an RFC 3161 token names. Among the token's
// certificates, the signer's is the one that has issued none of the others.
func readSigner(der []byte) Signer {
	const unnamed = "an unnamed signer"
	var token struct {
		Type   asn1.ObjectIdentifier
		Signed struct {
			Version          int
			Digests, Content asn1.RawValue
			Certificates     []certificate `asn1:"optional,tag:0"`
		} `asn1:"explicit,tag:0"`
	}
	_, _ = asn1.Unmarshal(der, &token) // A token that cannot be read has no certificates.
	chain := token.Signed.Certificates
	for i, own := range chain {
		subject := own.Content.Subject.FullBytes
		issuedIt := func(other certificate) bool { return bytes.Equal(other.Content.Issuer.FullBytes, subject) }
		if slices.ContainsFunc(chain[:i], issuedIt) || slices.ContainsFunc(chain[i+1:], issuedIt) {
			continue
		}
		var name pkix.RDNSequence
		_, _ = asn1.Unmarshal(subject, &name) // A subject that cannot be read has no name.
		return Signer{Name: cmp.Or(name.String(), unnamed), SelfSigned: issuedIt(own)}
	}
	return Signer{Name: unnamed, SelfSigned: true}
}
