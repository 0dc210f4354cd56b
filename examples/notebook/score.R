# Sends a data frame to scorebook, and reads its rows back. It needs only base R, and scorebook on the PATH.

forecasts <- data.frame(
  question = c("rain", "rain", "snow"),
  forecaster = "model",
  issued_at = c("2025-01-01", "2025-01-02", "2025-01-02"),
  probability = c(0.5, 0.8, 0.3),
  outcome = c(1, 1, 0)
)

store <- c("--store", shQuote(tempfile(fileext = ".book")))
sent <- capture.output(write.csv(forecasts, row.names = FALSE))
stopifnot(system2("scorebook", c(store, "import", "-"), input = sent) == 0)
written <- system2("scorebook", c(store, "rows", "--lenient", "--pick", "latest"), stdout = TRUE)

rows <- read.csv(text = written, colClasses = c(question = "character", forecaster = "character", picked = "logical"))
print(aggregate(loss ~ forecaster, rows[rows$picked, ], mean))
