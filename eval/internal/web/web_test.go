package web

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"
)

const secret = `k3y&/"+z9`

func TestRedactorFindsEverySpelling(t *testing.T) {
	redactor := NewRedactor(secret, "#")
	for _, spelling := range []string{
		secret,
		`K3Y&/"+Z9`,
		`k3y\u0026\/\"+z9`,
		`\u006b3y\u0026/\u0022\u002Bz9`,
		`k3y\\u0026\\\/\\\"+z9`,
		`k3y%26%2F%22%2Bz9`,
		`k3y%2526%252f%2522%252bz9`,
		`k3y&amp;&#x2F;&#34;+z9`,
	} {
		if got := redactor.String("a " + spelling + " b"); got != "a # b" {
			t.Errorf("%s became %s", spelling, got)
		}
	}
	if other := `k3y&/"+z8`; redactor.String(other) != other {
		t.Errorf("%s is not the secret, and was changed", other)
	}
}

func TestDo(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/echo":
			body, _ := io.ReadAll(r.Body)
			_, _ = io.WriteString(w, r.Method+" "+r.Header.Get("Key")+" "+r.URL.RawQuery+" "+string(body))
		case "/moved":
			w.Header().Set("Location", "/echo")
			w.WriteHeader(http.StatusFound)
		case "/long":
			_, _ = io.WriteString(w, strings.Repeat(" ", 60)+secret)
		case "/cut":
			w.Header().Set("Content-Length", "50")
			_, _ = io.WriteString(w, "key "+secret[:5])
		case "/slow":
			<-r.Context().Done()
		}
	}))
	defer server.Close()

	for _, c := range []struct {
		path    string
		post    []byte
		timeout time.Duration
		status  int
		body    string
		fault   string
	}{
		{path: "/echo", status: 200, body: "GET # key=#"},
		{path: "/echo", post: []byte("{}"), status: 200, body: "POST # key=# {}"},
		{path: "/moved", status: 302},
		{path: "/long", status: 200, body: "#", fault: "over the limit"},
		{path: "/cut", status: 200, body: "key #", fault: "broke off after 9 bytes"},
		{path: "/slow", timeout: 20 * time.Millisecond, fault: "Timeout"},
	} {
		client := Client{Timeout: c.timeout, MaxBody: 64, Redactor: NewRedactor(secret, "#")}
		request := Request{URL: server.URL + c.path + "?key=" + url.QueryEscape(secret), Header: http.Header{"Key": {secret}}, Body: c.post}
		got, err := client.Do(t.Context(), request)
		if got.Status != c.status || strings.TrimSpace(string(got.Body)) != c.body {
			t.Errorf("%s: got %d %q", c.path, got.Status, got.Body)
		}
		if (err == nil) != (c.fault == "") || errors.Is(err, ErrTooLarge) != (c.path == "/long") {
			t.Errorf("%s: got the error %v", c.path, err)
		}
		if err != nil && (!strings.Contains(err.Error(), c.fault) || strings.Contains(err.Error(), "key=")) {
			t.Errorf("%s: got the error %v, want one with %q and no URL", c.path, err, c.fault)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2031, 1, 1, 12, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"":                              0,
		"90":                            90 * time.Second,
		"-5":                            0,
		"soon":                          0,
		"Wed, 01 Jan 2031 12:02:00 GMT": 2 * time.Minute,
		"Wed, 01 Jan 2031 11:00:00 GMT": 0,
	} {
		if got := (Response{retryAfter: header}).RetryAfter(now); got != want {
			t.Errorf("%q: got %v, want %v", header, got, want)
		}
	}
}
