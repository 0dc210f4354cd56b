# A figure revised within four months of the question arrives as a correction.
name: us-unemployment
text: Will the US unemployment rate for {month} be above {above}%?
category: labour
every: month
start: 2026-12-01
deadline: 20d
observation: 0d
resolution: 1m10d
source: fred
series: UNRATE
revisions: 4m
above: 4.3
rule: binary-brier-v1
min_predictions: 5
