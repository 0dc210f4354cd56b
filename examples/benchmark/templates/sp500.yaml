# Stooq turns programs away. Save its CSV, and pass --stooq-file '^spx=FILE'.
name: sp500
text: Will the S&P 500 close on {observation} above {above}?
category: equities
every: week
start: 2026-12-07
deadline: 4d
observation: 11d
resolution: 15d
source: stooq
series: ^spx
above: release
rule: binary-brier-v1
min_predictions: 5
