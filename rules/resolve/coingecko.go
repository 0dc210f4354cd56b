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

// coinGeckoError returns the code and message of any of its three shapes of error.
func coinGeckoError(content []byte) (code int, message string) {
	for range 2 {
		var body struct {
			Status struct {
				Code    int    `json:"error_code"`
				Message string `json:"error_message"`
			} `json:"status"`
			Error json.RawMessage `json:"error"`
		}
		if json.Unmarshal(content, &body) != nil || body.Error == nil {
			return body.Status.Code, body.Status.Message
		}
		if content = body.Error; json.Unmarshal(content, &message) == nil {
			break
		}
	}
	return 0, message
}

func readCoinGecko(r Release, i int, response Response, into *reading) *setback {
	code, message := coinGeckoError(response.Evidence.Content)
	if response.HTTPStatus == 200 && (code != 0 || message != "") {
		if code == 429 {
			return because(RateLimited, "%.200s", message)
		}
		return because(Refused, "%.200s", cmp.Or(message, "an error came in place of data"))
	}
	if s := screen(response, message); s != nil {
		return s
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
	switch number, ok := decimal(price); {
	case price == "":
		return because(NotPublished, "there is no price in dollars for the date")
	case !ok || number.Sign() <= 0:
		return malformed("%.40q is not a price", price)
	case i == 1:
		into.baseline = price
	default:
		into.value, into.knownAt = price, record.At(r.on(r.Template.Observation))
	}
	return nil
}
