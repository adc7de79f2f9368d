# Times R on the file that beside_r.py passes, and prints a line of JSON for each task.
suppressMessages({library(ordinal); library(pROC); library(jsonlite)})
arguments <- commandArgs(TRUE)
d <- read.csv(arguments[1])
say <- function(seconds, value) cat(toJSON(list(seconds = seconds, value = value), auto_unbox = TRUE, digits = 8), "\n")

bare <- d[d$whp == "bare", ]
curves <- lapply(split(bare, bare$vp), function(h) roc(h$grammaticality, h$rating, levels = c("ungram", "gram"), direction = "<"))
times <- numeric(5)
for (n in 1:5) {
  times[n] <- system.time(test <- roc.test(curves$filled, curves$gap, method = "bootstrap", boot.n = 2000, paired = FALSE, progress = "none"))[["elapsed"]]
}
say(median(times), unname(test$statistic))

d$rating <- factor(d$rating)
for (formula in arguments[-1]) {
  seconds <- system.time(fit <- clmm(as.formula(formula), data = d, link = "probit"))[["elapsed"]]
  say(seconds, as.numeric(logLik(fit)))
}
