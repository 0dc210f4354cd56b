# FRED dates a month by its first day, and CPI comes out in the middle of the next.
name: us-cpi
text: Will the US consumer price index for {month}, as first released, be above {above}?
category: inflation
every: month
start: 2026-12-01
deadline: 27d
observation: 0d
resolution: 1m15d
source: fred
series: CPIAUCSL
vintage: first
above: release
rule: binary-brier-v1
min_predictions: 5
