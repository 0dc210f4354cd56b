// Package post makes one JSON request for a forecaster, and says what its
// failure means for a study.
package post

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/scorebook/scorebook/eval/internal/web"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
)

const maxReply = 2 << 20

// A Client posts to one URL, and keeps its secret out of all that it returns.
type Client struct {
	url     string
	header  http.Header
	web     web.Client
	reached atomic.Bool // whether the server has ever replied
}

// New returns a client whose bearer token is in the named environment variable, if any is named.
func New(address, env string) (*Client, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 32, IdleConnTimeout: 30 * time.Second}
	c := &Client{
		url:    address,
		header: http.Header{"Content-Type": {"application/json"}},
		web:    web.Client{Transport: transport, Timeout: time.Hour, MaxBody: maxReply},
	}
	if env == "" {
		return c, nil
	}
	secret := strings.TrimSpace(os.Getenv(env))
	switch {
	case secret == "":
		return nil, fmt.Errorf("the environment variable %s is not set", env)
	case !web.ValidSecret(secret):
		return nil, fmt.Errorf("%s must hold at least %d ASCII characters and no space; name no variable for a server that needs no key", env, web.MinSecret)
	}
	c.header.Set("Authorization", "Bearer "+secret)
	c.web.Redactor = web.NewRedactor(secret, "[secret]")
	return c, nil
}

// Mask returns text without the secret.
func (c *Client) Mask(text string) string { return c.web.Redactor.String(text) }

// A Response is as much of a reply as came.
type Response struct {
	Status     int
	RetryAfter time.Duration
	Body       record.Evidence
}

// Do posts a request as JSON. Any status is a response; an error is a
// [*study.CallError], and comes with the part of the body that arrived.
func Do[T any](ctx context.Context, c *Client, request T) (Response, error) {
	text, err := json.Marshal(request)
	if err != nil {
		return Response{}, err
	}
	reply, err := c.web.Do(ctx, web.Request{URL: c.url, Header: c.header, Body: text})
	now := time.Now()
	r := Response{
		Status: reply.Status, RetryAfter: reply.RetryAfter(now),
		Body: record.Evidence{Content: reply.Body, MediaType: "text/plain", Source: c.Mask(c.url), RetrievedAt: record.At(now)},
	}
	if json.Valid(reply.Body) {
		r.Body.MediaType = "application/json"
	}
	if reply.Status != 0 {
		c.reached.Store(true)
	}
	if err == nil {
		return r, nil
	}
	broken := !errors.Is(err, web.ErrTooLarge)
	// A server that has never been reached has the wrong URL, or is not running yet.
	absent := errors.Is(err, web.ErrUnreachable) && !c.reached.Load()
	return r, &study.CallError{Status: reply.Status, Message: err.Error(), Temporary: broken, Transport: broken, Refused: absent}
}

// Fault returns the failure that a status stands for.
func (r Response) Fault(status int, message string) *study.CallError {
	message = strings.TrimSpace(message)
	if message == "" {
		message = http.StatusText(status)
	}
	fault := &study.CallError{Status: status, Message: fmt.Sprintf("%.2000s", message), RetryAfter: r.RetryAfter}
	switch status {
	case http.StatusRequestTimeout:
		fault.Temporary = true
	case http.StatusTooManyRequests:
		fault.Temporary, fault.Refused = true, true
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed:
		fault.Refused = true
	default:
		fault.Temporary = status >= 500
		fault.Refused = 300 <= status && status < 400 // The URL has moved.
	}
	return fault
}
