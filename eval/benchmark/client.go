package benchmark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store/record"
)

// MaxResponseSize is the limit on a source's response, or a file in its place, in bytes.
const MaxResponseSize = 8 << 20

const (
	requestTimeout = 30 * time.Second
	maxRetryAfter  = 24 * time.Hour
	// minKeyLength keeps the removal of a key from eating into the data around it.
	minKeyLength = 6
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

var keyPattern = regexp.MustCompile(`^[!-~]*$`)

// validate repeats neither the key nor the URL, which may hold one.
func (e Endpoint) validate(source resolve.Source) error {
	u, err := url.Parse(e.URL)
	switch plain := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.User == nil && !strings.ContainsAny(e.URL, "?#"); {
	case source.Parser() == "":
		return fmt.Errorf("%.80q is not a source: want fred, coingecko, alphavantage or stooq", source)
	case e.URL != "" && !plain:
		return fmt.Errorf("the URL of %s must be http or https, with no password or query", source)
	case e.Key != "" && (len(e.Key) < minKeyLength || len(e.Key) > 256 || !keyPattern.MatchString(e.Key)):
		return fmt.Errorf("the key of %s must be %d to 256 ASCII characters, with no spaces", source, minKeyLength)
	case e.Interval < 0 || e.PerDay < 0:
		return fmt.Errorf("the rate limit of %s is negative", source)
	}
	return nil
}

// A client asks one source, for the length of one tick.
type client struct {
	service
	http    http.Client
	pace    *rate.Limiter
	secret  *regexp.Regexp // nil if there is no key
	now     time.Time
	cache   map[string]resolve.Response // by request
	retryAt time.Time                   // from the last Retry-After
}

func newClient(source resolve.Source, config Config, now time.Time) *client {
	c, e := &client{service: services[source], now: now, cache: map[string]resolve.Response{}}, config.Endpoints[source]
	c.Endpoint = Endpoint{strings.TrimRight(cmp.Or(e.URL, c.URL), "/"), e.Key, cmp.Or(e.Interval, c.Interval), cmp.Or(e.PerDay, c.PerDay)}
	c.pace = rate.NewLimiter(rate.Every(c.Interval), 1)
	c.http = http.Client{Transport: config.Transport, Timeout: requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }} // it would take the key along
	if c.Key != "" {
		c.secret = regexp.MustCompile("(?i)" + regexp.QuoteMeta(c.Key) + "|" + regexp.QuoteMeta(url.QueryEscape(c.Key)))
	}
	return c
}

func (c *client) redact(text []byte) []byte {
	if c.secret == nil {
		return text
	}
	return c.secret.ReplaceAllLiteral(text, []byte("REDACTED"))
}

// get sends a request once in a tick. The error is the end of ctx.
func (c *client) get(ctx context.Context, request string) (resolve.Response, error) {
	if response, ok := c.cache[request]; ok {
		return response, nil
	}
	if err := c.pace.Wait(ctx); err != nil {
		return resolve.Response{}, err
	}
	response := resolve.Response{Evidence: record.Evidence{Source: string(c.redact([]byte(c.URL))) + request, RetrievedAt: record.At(c.now)}}
	if err := c.send(ctx, request, &response); err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		response.Failure = string(c.redact([]byte(err.Error())))
	}
	c.cache[request] = response
	return response, ctx.Err()
}

func (c *client) send(ctx context.Context, request string, into *resolve.Response) error {
	if c.Key != "" && c.keyParameter != "" {
		request += "&" + c.keyParameter + "=" + url.QueryEscape(c.Key)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.URL+request, nil)
	if err != nil {
		return err
	}
	if c.Key != "" && c.keyHeader != "" {
		req.Header.Set(c.keyHeader, c.Key)
	}
	reply, err := c.http.Do(req)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	into.HTTPStatus = reply.StatusCode
	if wait := retryAfter(reply.Header.Get("Retry-After"), c.now); wait > 0 && reply.StatusCode != http.StatusOK {
		c.retryAt = c.now.Add(min(wait, maxRetryAfter))
	}
	body, err := io.ReadAll(io.LimitReader(reply.Body, MaxResponseSize+1))
	if err != nil {
		return err
	}
	if body = c.redact(body); len(body) > MaxResponseSize {
		return fmt.Errorf("the response is over the limit of %d MiB", MaxResponseSize>>20)
	}
	into.Evidence.Content = body
	return nil
}

func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseInt(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return at.Sub(now)
	}
	return 0
}
