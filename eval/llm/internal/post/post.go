// Package post makes one JSON request, never repeats it, and keeps its secret
// out of all that it returns.
package post

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
)

const (
	maxReply  = 2 << 20
	minSecret = 6 // removing a shorter one would remove ordinary words
	mask      = "[secret]"
)

// A Client posts to one URL.
type Client struct {
	url, secret string
	masker      *strings.Replacer
	http        *http.Client
}

// New returns a client whose bearer token is in the named environment variable, if any is named.
func New(address, env string) (*Client, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 32, IdleConnTimeout: 30 * time.Second}
	c := &Client{url: address, masker: strings.NewReplacer(), http: &http.Client{Transport: transport, Timeout: time.Hour,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
	if env == "" {
		return c, nil
	}
	switch c.secret = strings.TrimSpace(os.Getenv(env)); {
	case c.secret == "":
		return nil, fmt.Errorf("the environment variable %s is not set", env)
	case len(c.secret) < minSecret || strings.ContainsFunc(c.secret, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, fmt.Errorf("%s must hold at least %d ASCII characters and no space; name no variable for a server that needs no key", env, minSecret)
	}
	quoted, err := json.Marshal(c.secret)
	c.masker = strings.NewReplacer(c.secret, mask, strings.Trim(string(quoted), `"`), mask,
		strings.ReplaceAll(c.secret, "/", `\/`), mask, url.QueryEscape(c.secret), mask)
	return c, err
}

// Mask returns text without the secret.
func (c *Client) Mask(text string) string { return c.masker.Replace(text) }

// A Response is as much of a reply as came.
type Response struct {
	Status     int
	RetryAfter time.Duration
	Body       record.Evidence
}

// Do posts a request as JSON. Any status is a response; an error is a
// [*study.CallError], and comes with the part of the body that arrived.
func Do[T any](ctx context.Context, c *Client, request T) (r Response, err error) {
	text, err := json.Marshal(request)
	if err != nil {
		return r, err
	}
	call, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(text))
	if err != nil {
		return r, err
	}
	if call.Header.Set("Content-Type", "application/json"); c.secret != "" {
		call.Header.Set("Authorization", "Bearer "+c.secret)
	}
	reply, err := c.http.Do(call)
	if err != nil {
		return r, &study.CallError{Message: c.Mask(err.Error()), Temporary: true, Transport: true}
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReply+1))
	kept := c.Mask(string(body))
	switch {
	case err != nil:
		message := fmt.Sprintf("the body stalled or broke off after %d bytes: %v", len(body), err)
		kept, err = c.trimSecret(kept), &study.CallError{Status: reply.StatusCode, Message: c.Mask(message), Temporary: true, Transport: true}
	case len(body) > maxReply:
		kept, err = c.trimSecret(kept), &study.CallError{Status: reply.StatusCode, Message: fmt.Sprintf("the reply is over the limit of %d MiB", maxReply>>20)}
	}
	r = Response{reply.StatusCode, retryAfter(reply.Header.Get("Retry-After")),
		record.Evidence{Content: []byte(kept), MediaType: "text/plain", Source: c.Mask(c.url), RetrievedAt: record.At(time.Now())}}
	if json.Valid(r.Body.Content) {
		r.Body.MediaType = "application/json"
	}
	return r, err
}

// trimSecret masks the start of the secret at the end of a text that was cut.
func (c *Client) trimSecret(text string) string {
	for n := len(c.secret); n >= minSecret/2; n-- {
		if rest, found := strings.CutSuffix(text, c.secret[:n]); found {
			return rest + mask
		}
	}
	return text
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(0, time.Until(at))
	}
	return 0
}

// Fault returns the failure that a status stands for.
func (r Response) Fault(status int, message string) *study.CallError {
	if message = strings.TrimSpace(message); message == "" {
		message = http.StatusText(status)
	}
	return &study.CallError{Status: status, Message: fmt.Sprintf("%.2000s", message), RetryAfter: r.RetryAfter,
		Temporary: status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500,
		Refused:   status == http.StatusUnauthorized || status == http.StatusPaymentRequired || status == http.StatusForbidden}
}
