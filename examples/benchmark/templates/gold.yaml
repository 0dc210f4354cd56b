# Alpha Vantage does not say at what hour it samples gold.
name: gold
text: Will the daily price of gold in US dollars on {observation} be above {above}?
category: commodities
every: week
start: 2026-12-07
deadline: 4d
observation: 11d
resolution: 14d
source: alphavantage
series: XAUUSD
above: release
rule: binary-brier-v1
min_predictions: 5
