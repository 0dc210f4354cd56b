package benchmark

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/scorebook/scorebook/eval/internal/web"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store/record"
)

// maxResponseSize is the limit on a source's response, or a file in its place, in bytes.
const maxResponseSize = 8 << 20

const (
	requestTimeout = 30 * time.Second
	maxRetryAfter  = 24 * time.Hour
)

// An Endpoint says how to reach a source. A zero field has the source's own
// value, on its free plan.
type Endpoint struct {
	URL      string        // the base, such as a mirror's
	Key      string        // never stored
	Interval time.Duration // the least time between requests
	PerDay   int           // the most requests in a day, UTC, by the log's count
}

// A service is what is known of a source.
type service struct {
	Endpoint
	keyParameter, keyHeader string
	needsKey                bool
}

var services = map[resolve.Source]service{
	resolve.FRED:         {Endpoint: Endpoint{URL: "https://api.stlouisfed.org", Interval: 600 * time.Millisecond}, keyParameter: "api_key", needsKey: true},
	resolve.CoinGecko:    {Endpoint: Endpoint{URL: "https://api.coingecko.com/api/v3", Interval: 13 * time.Second, PerDay: 320}, keyHeader: "x-cg-demo-api-key"},
	resolve.AlphaVantage: {Endpoint: Endpoint{URL: "https://www.alphavantage.co", Interval: 1200 * time.Millisecond, PerDay: 25}, keyParameter: "apikey", needsKey: true},
	resolve.Stooq:        {Endpoint: Endpoint{URL: "https://stooq.com", Interval: 2 * time.Second}, keyParameter: "apikey"},
}

func isPlainURL(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.User == nil && !strings.ContainsAny(address, "?#")
}

// validate quotes neither the key nor the URL, which may hold a key.
func (e Endpoint) validate(source resolve.Source) error {
	switch {
	case source.Parser() == "":
		return fmt.Errorf("%.80q is not a source: want fred, coingecko, alphavantage or stooq", source)
	case e.URL != "" && !isPlainURL(e.URL):
		return fmt.Errorf("the URL of %s must be http or https, with no password or query", source)
	case e.Key != "" && !web.ValidSecret(e.Key):
		return fmt.Errorf("the key of %s must be at least %d ASCII characters, with no spaces", source, web.MinSecret)
	case e.Interval < 0 || e.PerDay < 0:
		return fmt.Errorf("the rate limit of %s is negative", source)
	}
	return nil
}

// A client asks one source, for the length of one tick.
type client struct {
	service
	web     web.Client
	pace    *rate.Limiter
	now     time.Time
	cache   map[string]resolve.Response // by request
	retryAt time.Time                   // from the last Retry-After
}

func newClient(source resolve.Source, config Config, now time.Time) *client {
	c, e := &client{service: services[source], now: now, cache: map[string]resolve.Response{}}, config.Endpoints[source]
	c.Endpoint = Endpoint{strings.TrimRight(cmp.Or(e.URL, c.URL), "/"), e.Key, cmp.Or(e.Interval, c.Interval), cmp.Or(e.PerDay, c.PerDay)}
	c.pace = rate.NewLimiter(rate.Every(c.Interval), 1)
	c.web = web.Client{Transport: config.Transport, Timeout: requestTimeout, MaxBody: maxResponseSize, Redactor: web.NewRedactor(c.Key, "REDACTED")}
	return c
}

// get sends a request, unless this tick has sent it already. A failure is part of the
// response. The only error is that ctx has ended.
func (c *client) get(ctx context.Context, request string) (resolve.Response, error) {
	if response, ok := c.cache[request]; ok {
		return response, nil
	}
	if err := c.pace.Wait(ctx); err != nil {
		return resolve.Response{}, err
	}
	reply, err := c.web.Do(ctx, c.withKey(request))
	if wait := reply.RetryAfter(c.now); wait > 0 && reply.Status != http.StatusOK {
		c.retryAt = c.now.Add(min(wait, maxRetryAfter))
	}
	response := resolve.Response{
		HTTPStatus: reply.Status,
		Evidence:   record.Evidence{Source: c.web.Redactor.String(c.URL) + request, RetrievedAt: record.At(c.now)},
	}
	if err != nil {
		response.Failure = err.Error()
	} else {
		response.Evidence.Content = reply.Body
	}
	c.cache[request] = response
	return response, ctx.Err()
}

func (c *client) withKey(request string) web.Request {
	r := web.Request{URL: c.URL + request, Header: http.Header{}}
	if c.Key != "" && c.keyParameter != "" {
		r.URL += "&" + c.keyParameter + "=" + url.QueryEscape(c.Key)
	}
	if c.Key != "" && c.keyHeader != "" {
		r.Header.Set(c.keyHeader, c.Key)
	}
	return r
}
