# Seconds for one bootstrap resample of forward selection by leaps: Rscript leaps.R TABLE RESAMPLES
library(leaps)
arguments <- commandArgs(trailingOnly = TRUE)
table <- as.matrix(read.csv(arguments[1]))
resamples <- as.integer(arguments[2])
n <- nrow(table)
x <- table[, colnames(table) != "cost"]
y <- table[, "cost"]
df <- n - seq_len(ncol(x)) - 1
needed <- qt(0.95, df)^2

choose <- function(rows) {
  fit <- regsubsets(x[rows, ], y[rows], method = "forward", nvmax = ncol(x))
  # Read from the fit itself, since summary() would add its own time.
  rss <- fit$ress[, 1]
  passes <- -diff(rss) / (rss[-1] / df) > needed
  fit$vorder[seq_len(match(FALSE, passes, ncol(x) + 1))][-1]
}

set.seed(1)
runs <- replicate(3, system.time(for (i in seq_len(resamples)) choose(sample(n, replace = TRUE))))
cat(min(runs["user.self", ] + runs["sys.self", ]) / resamples, "\n")
