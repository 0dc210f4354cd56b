// Package stamp gets and checks RFC 3161 time-stamps over checkpoints.
//
// A date in a record proves nothing, because the log's owner sets the clock. A
// stamp is a third party's signed word that it saw the checkpoint by a certain
// time. It does not show that no rival log was stamped too. Certificates are
// not checked for revocation.
package stamp

import (
	"bytes"
	"context"
	"crypto"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"net/url"
	"time"

	"github.com/digitorus/timestamp"

	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

const (
	documentType = "time-stamp-v1"
	maxReply     = 1 << 20
	timeout      = 30 * time.Second
)

// body is what the log keeps of a stamp. The authority's URL is left out: it
// may hold a secret, and the token names its signer.
type body struct {
	Checkpoint string `json:"checkpoint"` // the very text that was hashed
	Token      []byte `json:"token"`      // DER
}

// Request has the authority at a URL stamp the checkpoint of prefix, checks the
// token against roots, and returns it as a record to append.
func Request(ctx context.Context, authority string, prefix record.Prefix, roots *x509.CertPool) (record.Document, error) {
	if roots == nil {
		return record.Document{}, errNoRoots
	}
	b := body{Checkpoint: proof.Checkpoint{Prefix: prefix}.String()}
	digest := sha256.Sum256([]byte(b.Checkpoint))
	nonce := new(big.Int).SetBytes([]byte(rand.Text())[:16])
	query, err := (&timestamp.Request{HashAlgorithm: crypto.SHA256, HashedMessage: digest[:], Certificates: true, Nonce: nonce}).Marshal()
	if err != nil {
		return record.Document{}, err
	}
	reply, err := post(ctx, authority, query)
	if err != nil {
		return record.Document{}, fmt.Errorf("ask the time-stamp authority: %w", err)
	}
	token, err := tokenIn(reply)
	if err != nil {
		return record.Document{}, fmt.Errorf("the authority gave no time-stamp: %w", err)
	}
	b.Token = token.RawToken
	if _, _, err := b.verify(roots); err != nil {
		return record.Document{}, err
	}
	if token.Nonce == nil || token.Nonce.Cmp(nonce) != 0 {
		return record.Document{}, errors.New("the token answers another request: its nonce differs")
	}
	kept, err := record.NewBody(b)
	return record.Document{Type: documentType, Key: record.Sum(b.Token).String(), Body: kept}, err
}

// tokenIn takes the token from a reply. An authority may grant a request "with
// modifications", which the library takes for a refusal. The token is checked all the same.
func tokenIn(reply []byte) (*timestamp.Timestamp, error) {
	var response struct {
		Info  struct{ Status int }
		Token asn1.RawValue
	}
	rest, err := asn1.Unmarshal(reply, &response)
	if err == nil && len(rest) == 0 && response.Info.Status == int(timestamp.GrantedWithMods) {
		return timestamp.Parse(response.Token.FullBytes)
	}
	return timestamp.ParseResponse(reply)
}

func post(ctx context.Context, address string, query []byte) (reply []byte, err error) {
	defer func() {
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err // without the URL
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(query))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/timestamp-query")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("HTTP status %d", response.StatusCode)
	}
	return io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReply))
}
