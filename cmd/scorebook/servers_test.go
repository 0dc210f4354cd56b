package main

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/digitorus/timestamp"
	"github.com/rogpeppe/go-internal/testscript"
)

func serveForScript(ts *testscript.TestScript, variable string, handler http.HandlerFunc) {
	server := httptest.NewServer(handler)
	ts.Defer(server.Close)
	ts.Setenv(variable, server.URL)
}

// startAuthority stamps with the date that $TODAY had when it started.
func startAuthority(ts *testscript.TestScript, _ bool, args []string) {
	root, handler := newAuthority(noonOf(ts.Getenv("TODAY")), slices.Contains(args, "self-signed"))
	ts.Check(os.WriteFile(ts.MkAbs("root.pem"), root, 0o600))
	serveForScript(ts, "TSA", handler)
}

// newAuthority returns the root certificate and the handler of an authority whose clock stands still.
func newAuthority(today time.Time, isSelfSigned bool) ([]byte, http.HandlerFunc) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	onlyTimeStamps := must(asn1.Marshal([]asn1.ObjectIdentifier{{1, 3, 6, 1, 5, 5, 7, 3, 8}}))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "Authority"}, NotBefore: noonOf("2020-01-01"), NotAfter: noonOf("2200-01-01"),
		ExtraExtensions: []pkix.Extension{{Id: asn1.ObjectIdentifier{2, 5, 29, 37}, Critical: true, Value: onlyTimeStamps}},
	}
	issuer := template
	if !isSelfSigned {
		issuer = &x509.Certificate{
			SerialNumber: big.NewInt(2), Subject: pkix.Name{CommonName: "Root"}, NotBefore: template.NotBefore, NotAfter: template.NotAfter,
			IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
		}
	}
	der := must(x509.CreateCertificate(rand.Reader, template, issuer, key.Public(), key))
	rootDER := der
	if !isSelfSigned {
		rootDER = must(x509.CreateCertificate(rand.Reader, issuer, issuer, key.Public(), key))
	}
	root := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: rootDER})
	return root, func(w http.ResponseWriter, r *http.Request) {
		request := must(timestamp.ParseRequest(must(io.ReadAll(r.Body))))
		token := timestamp.Timestamp{
			HashAlgorithm: request.HashAlgorithm, HashedMessage: request.HashedMessage, Nonce: request.Nonce,
			Time: today, Policy: asn1.ObjectIdentifier{1, 2, 3, 4}, AddTSACertificate: true,
		}
		must(w.Write(must(token.CreateResponseWithOpts(must(x509.ParseCertificate(der)), key, crypto.SHA256))))
	}
}

func startProvider(ts *testscript.TestScript, _ bool, args []string) {
	var left atomic.Int64
	left.Store(must(strconv.ParseInt(args[0], 10, 64)))
	serveForScript(ts, "PROVIDER", func(w http.ResponseWriter, _ *http.Request) {
		if left.Add(-1) < 0 {
			http.Error(w, `{"error":{"message":"the key has been revoked"}}`, http.StatusUnauthorized)
			return
		}
		must(io.WriteString(w, `{"choices":[{"finish_reason":"stop","message":{"content":"{\"probabilities\":{\"Yes\":0.52,\"No\":0.48}}"}}],"usage":{"cost":0.001}}`))
	})
}
