// Package web makes one HTTP request to an outside service. It sets a deadline,
// limits the body, follows no redirect, and keeps the caller's secret out of
// all that it returns. It never repeats a request: that is the caller's choice.
package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// A Client holds the limits of calls to one service. It is safe for concurrent use.
type Client struct {
	Transport http.RoundTripper // nil is [http.DefaultTransport]
	Timeout   time.Duration     // of a whole call, with its body
	MaxBody   int               // in bytes
	Redactor  Redactor
}

// A Request is a GET, or a POST if it has a body.
type Request struct {
	URL    string
	Header http.Header
	Body   []byte
}

// A Response is as much of a reply as came.
type Response struct {
	Status int    // 0 if no reply began
	Body   []byte // without the secret

	retryAfter string
}

// ErrTooLarge means that a body was longer than the client's MaxBody. Asking
// again is unlikely to help, unlike after any other error of [Client.Do].
var ErrTooLarge = errors.New("over the limit")

// ErrUnreachable means that no connection could be made, so nothing was sent.
var ErrUnreachable = errors.New("no connection")

// Do sends a request. Any status is a response, and a redirect is not followed,
// since it would take the secret along. An error comes with the part of the
// reply that arrived, and its text holds neither the URL nor the secret.
func (c Client) Do(ctx context.Context, request Request) (Response, error) {
	reply, err := c.send(ctx, request)
	if err != nil {
		if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" && ctx.Err() == nil {
			return Response{}, fmt.Errorf("%w: %w", ErrUnreachable, c.redactError(err))
		}
		return Response{}, c.redactError(err)
	}
	defer reply.Body.Close()

	response := Response{Status: reply.StatusCode, retryAfter: reply.Header.Get("Retry-After")}
	body, err := io.ReadAll(io.LimitReader(reply.Body, int64(c.MaxBody)+1))
	if err != nil {
		response.Body = c.Redactor.cutOff(body)
		return response, fmt.Errorf("the body stalled or broke off after %d bytes: %w", len(body), c.redactError(err))
	}
	// The mask may be longer than the secret, so both lengths are checked.
	if len(body) <= c.MaxBody {
		body = c.Redactor.Bytes(body)
	}
	if len(body) > c.MaxBody {
		response.Body = c.Redactor.cutOff(body)
		return response, fmt.Errorf("the response is %w of %d MiB", ErrTooLarge, c.MaxBody>>20)
	}
	response.Body = body
	return response, nil
}

func (c Client) send(ctx context.Context, request Request) (*http.Response, error) {
	method := http.MethodGet
	if request.Body != nil {
		method = http.MethodPost
	}
	call, err := http.NewRequestWithContext(ctx, method, request.URL, bytes.NewReader(request.Body))
	if err != nil {
		return nil, err
	}
	maps.Copy(call.Header, request.Header)
	client := http.Client{
		Transport:     c.Transport,
		Timeout:       c.Timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return client.Do(call)
}

// redactError returns an error's text alone, so that no secret can be unwrapped from it.
func (c Client) redactError(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return errors.New(c.Redactor.String(err.Error()))
}

// RetryAfter returns how long from now the service asked to be left alone, or
// zero if it did not ask.
func (r Response) RetryAfter(now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(r.retryAfter, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(r.retryAfter); err == nil {
		return max(0, at.Sub(now))
	}
	return 0
}
