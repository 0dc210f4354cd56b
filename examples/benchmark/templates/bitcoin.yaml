# CoinGecko's price for a date is the one at its start, 00:00 UTC.
name: bitcoin
text: Will Bitcoin's price in US dollars at the start of {observation}, UTC, be above {above}?
category: crypto
every: week
start: 2026-12-07
deadline: 4d
observation: 2w
resolution: 15d
source: coingecko
series: bitcoin
above: release
rule: binary-brier-v1
min_predictions: 5
