package stamp

import (
	"bytes"
	"crypto"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/digitorus/pkcs7"
	"github.com/digitorus/timestamp"
)

var (
	errNoRoots = errors.New("a stamp cannot be checked without trusted roots")

	oidExtendedKeyUsage = asn1.ObjectIdentifier{2, 5, 29, 37}
	oidTimeStampInfo    = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 16, 1, 4}
)

// verify makes the checks that package timestamp, which only parses, leaves
// out. It returns the latest time that the token allows, and its signer.
func (b body) verify(roots *x509.CertPool) (time.Time, *x509.Certificate, error) {
	if roots == nil {
		return time.Time{}, nil, errNoRoots
	}
	token, err := timestamp.Parse(b.Token)
	if err != nil {
		return time.Time{}, nil, fmt.Errorf("the token is not valid: %w", err)
	}
	if digest := sha256.Sum256([]byte(b.Checkpoint)); token.HashAlgorithm != crypto.SHA256 || !bytes.Equal(token.HashedMessage, digest[:]) {
		return time.Time{}, nil, errors.New("the token stamps another hash than the checkpoint's")
	}
	signer, err := trustedSigner(b.Token, token.Time, roots)
	return token.Time.Add(token.Accuracy.Abs()).UTC(), signer, err
}

func trustedSigner(token []byte, at time.Time, roots *x509.CertPool) (*x509.Certificate, error) {
	signed, err := pkcs7.Parse(token)
	if err != nil {
		return nil, fmt.Errorf("the token is not valid: %w", err)
	}
	signer := signed.GetOnlySigner()
	if signer == nil {
		return nil, errors.New("the token has no certificate for its signer, or has several signers")
	}
	var content asn1.ObjectIdentifier
	if signed.UnmarshalSignedAttribute(pkcs7.OIDAttributeContentType, &content) != nil || !content.Equal(oidTimeStampInfo) {
		return nil, errors.New("the token's signature is not over a time-stamp")
	}
	critical := slices.ContainsFunc(signer.Extensions, func(e pkix.Extension) bool { return e.Id.Equal(oidExtendedKeyUsage) && e.Critical })
	if !critical || !slices.Equal(signer.ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageTimeStamping}) {
		return nil, errors.New("the signer's certificate is not for time-stamping alone")
	}
	intermediates := x509.NewCertPool()
	for _, certificate := range signed.Certificates {
		intermediates.AddCert(certificate)
	}
	err = signed.VerifyWithOpts(x509.VerifyOptions{Roots: roots, Intermediates: intermediates, CurrentTime: at, KeyUsages: signer.ExtKeyUsage})
	if err != nil {
		return nil, fmt.Errorf("the token is not signed under a trusted root: %w", err)
	}
	return signer, nil
}
