# Released on Mondays, about the Friday of the week after.
name: us-treasury-10y
text: Will the 10-year US Treasury yield on {observation} be above {above}?
category: rates
every: week
start: 2026-12-07
deadline: 4d
observation: 11d
resolution: 16d
source: fred
series: DGS10
above: release
rule: binary-brier-v1
min_predictions: 5
