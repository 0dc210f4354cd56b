package stamp

import (
	"bytes"
	"context"
	"crypto/x509"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/digitorus/timestamp"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const config = `[tsa]
default_tsa = t
[t]
serial = serial
signer_cert = tsa.pem
signer_key = tsa.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
accuracy = secs:1
ess_cert_id_alg = sha256
[req]
distinguished_name = name
[name]
[root]
basicConstraints = critical,CA:true
[signer]
extendedKeyUsage = critical,timeStamping
`

// An authority is OpenSSL's, behind a loopback server. Tamper changes the next requests.
type authority struct {
	url    string
	roots  *x509.CertPool
	tamper func(*timestamp.Request)
	status byte
}

func newAuthority(t *testing.T) *authority {
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("openssl is not installed")
	}
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "conf"), []byte(config), 0o600))
	openssl := func(args string) {
		cmd := exec.CommandContext(t.Context(), "openssl", strings.Fields(args+" -config conf")...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("openssl %s: %v\n%s", args, err, out)
		}
	}
	const certify = "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256 "
	openssl(certify + "-subj /CN=Root -extensions root -keyout root.key -out root.pem")
	openssl(certify + "-subj /CN=Authority -extensions signer -keyout tsa.key -out tsa.pem -CA root.pem -CAkey root.key")
	a := &authority{roots: x509.NewCertPool(), tamper: func(*timestamp.Request) {}}
	a.roots.AppendCertsFromPEM(must(os.ReadFile(filepath.Join(dir, "root.pem"))))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := must(timestamp.ParseRequest(must(io.ReadAll(r.Body))))
		a.tamper(request)
		must(0, os.WriteFile(filepath.Join(dir, "query"), must(request.Marshal()), 0o600))
		openssl("ts -reply -queryfile query -out reply")
		const granted = "\x30\x03\x02\x01\x00"
		reply := must(os.ReadFile(filepath.Join(dir, "reply")))
		reply[bytes.Index(reply, []byte(granted))+len(granted)-1] = a.status
		must(w.Write(reply))
	}))
	t.Cleanup(server.Close)
	a.url = server.URL
	return a
}

func TestAStampWitnessesWhatItSawInTime(t *testing.T) {
	ctx, tsa, book := t.Context(), newAuthority(t), must(store.OpenTemp())
	defer book.Close()
	forecast := func(key string) record.Forecast {
		must(book.Append(ctx, record.Question{Key: key}))
		f := record.Forecast{Question: record.Question{Key: key}.ID(), Forecaster: "f", Output: record.Probability(0.7)}
		must(book.Append(ctx, f))
		return f
	}
	answer := func(f record.Forecast, known time.Time) {
		must(book.Append(ctx, record.Outcome{Question: f.Question, Answer: record.Yes, KnownAt: record.At(known)}))
	}
	early, late, undated, open, answered := forecast("early"), forecast("late"), forecast("undated"), forecast("open"), forecast("answered")
	soon := time.Now().Add(time.Hour)
	answer(answered, soon)
	token := must(Request(ctx, tsa.url, must(book.Snapshot().Prefix()), tsa.roots))
	must(book.Append(ctx, token))
	answer(early, soon)
	answer(late, time.Now().Add(-time.Hour))
	answer(undated, time.Time{})
	answer(forecast("after the stamp"), soon)

	w := must(Check(ctx, book.Snapshot(), must(List(ctx, book.Snapshot()))[0], tsa.roots))
	if !slices.Equal(w.Witnessed, []record.ID{early.ID()}) || !slices.Equal(w.Pending, []record.ID{open.ID()}) || w.NotWitnessed != 3 || w.Authority != "CN=Authority" {
		t.Errorf("%+v", w)
	}
	if _, err := Check(ctx, book.Snapshot(), token.ID(), newAuthority(t).roots); err == nil {
		t.Error("accepted under an untrusted root")
	}
	other := must(store.OpenTemp())
	defer other.Close()
	must(other.Append(ctx, token))
	if _, err := Check(ctx, other.Snapshot(), token.ID(), tsa.roots); err == nil {
		t.Error("accepted in another log")
	}
	b := must(record.ReadBody[body](token.Body))
	year := []byte(w.Time.Format("200601"))
	b.Token = bytes.Replace(b.Token, year, append([]byte("1999"), year[4:]...), 1)
	if _, _, err := b.verify(tsa.roots); err == nil {
		t.Error("accepted with its time changed")
	}
}

func TestOnlyAGrantGivesAToken(t *testing.T) {
	tsa := newAuthority(t)
	for status, isGrant := range []bool{true, true, false, false} { // granted, with modifications, rejected, waiting
		tsa.status = byte(status)
		if _, err := Request(t.Context(), tsa.url, record.Prefix{}, tsa.roots); (err == nil) != isGrant {
			t.Errorf("status %d: %v", status, err)
		}
	}
}

func TestBadTokensAreRefused(t *testing.T) {
	tsa := newAuthority(t)
	if _, err := Request(t.Context(), tsa.url, record.Prefix{}, newAuthority(t).roots); err == nil || !strings.Contains(err.Error(), "trusted root") {
		t.Errorf("untrusted root: %v", err)
	}
	for want, tamper := range map[string]func(*timestamp.Request){
		"another hash":   func(r *timestamp.Request) { r.HashedMessage[0]++ },
		"no certificate": func(r *timestamp.Request) { r.Certificates = false },
		"nonce":          func(r *timestamp.Request) { r.Nonce = big.NewInt(1) },
	} {
		tsa.tamper = tamper
		if _, err := Request(t.Context(), tsa.url, record.Prefix{}, tsa.roots); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func ExampleRequest() {
	// A stand-in for an authority that is down.
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	book := must(store.OpenTemp())
	defer book.Close()

	roots := x509.NewCertPool() // add the authority's root with AppendCertsFromPEM
	token, err := Request(context.Background(), server.URL, must(book.Snapshot().Prefix()), roots)
	if err == nil {
		_, err = book.Append(context.Background(), token)
	}
	fmt.Println(err)
	// Output: ask the time-stamp authority: HTTP status 404
}
