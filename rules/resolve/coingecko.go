package resolve

import (
	"cmp"
	"encoding/json"
	"net/url"

	"github.com/scorebook/scorebook/store/record"
)

func coinGeckoRequests(r Release) []string {
	request := func(o Offset) string {
		return "/coins/" + url.PathEscape(r.Template.Series) + "/history?date=" + r.on(o).Format("02-01-2006") + "&localization=false"
	}
	if r.Template.Above == AtRelease {
		return []string{request(r.Template.Observation), request(Offset{})}
	}
	return []string{request(r.Template.Observation)}
}

// coinGeckoTooOld is the code of a date that is further back than the plan's 365 days.
const coinGeckoTooOld = 10012

// A coinGeckoFault is an error in a body. Its Error is absent, a message, or another fault.
type coinGeckoFault struct {
	Status struct {
		Code    int    `json:"error_code"`
		Message string `json:"error_message"`
	} `json:"status"`
	Error json.RawMessage `json:"error"`
}

// coinGeckoError returns the code and message of any of its three shapes of error.
func coinGeckoError(content []byte) (code int, message string) {
	for range 2 {
		var fault coinGeckoFault
		if json.Unmarshal(content, &fault) != nil || fault.Error == nil {
			return fault.Status.Code, fault.Status.Message
		}
		if json.Unmarshal(fault.Error, &message) == nil {
			break
		}
		content = fault.Error
	}
	return 0, message
}

func screenCoinGecko(response Response) *obstacle {
	code, message := coinGeckoError(response.Evidence.Content)
	var o *obstacle
	switch {
	case response.HTTPStatus != 200 || (code == 0 && message == ""):
		o = screen(response, message)
	case code == 429:
		o = because(RateLimited, "%.200s", message)
	default:
		o = because(Refused, "%.200s", cmp.Or(message, "an error came in place of data"))
	}
	switch {
	case code == coinGeckoTooOld:
		return o.retiring(atOnce)
	case message == "coin not found":
		return o.retiring(aMonth)
	}
	return o
}

func readCoinGecko(r Release, i int, response Response, into *reading) *obstacle {
	if o := screenCoinGecko(response); o != nil {
		return o
	}
	var body struct {
		ID     string `json:"id"`
		Market struct {
			Price struct {
				USD json.Number `json:"usd"`
			} `json:"current_price"`
		} `json:"market_data"`
	}
	if json.Unmarshal(response.Evidence.Content, &body) != nil || body.ID != r.Template.Series {
		return malformed("it is not the history of %s", r.Template.Series)
	}
	price := body.Market.Price.USD.String()
	number, ok := decimal(price)
	switch {
	case price == "":
		return because(NotPublished, "there is no price in dollars for the date").retiring(aMonth)
	case !ok || number.Sign() <= 0:
		return malformed("%.40q is not a price", price)
	case i == 1:
		into.baseline = price
	default:
		into.value = price
		into.knownAt = record.At(r.on(r.Template.Observation))
	}
	return nil
}
