# Arguments: a model's table, its formula, and REML or ML.
suppressMessages(library(lmerTest))
arguments <- commandArgs(TRUE)
d <- read.csv(arguments[1], stringsAsFactors = TRUE)
for (name in intersect(c("participant", "item", "text"), names(d))) d[[name]] <- factor(d[[name]])
once <- function() {
  started <- proc.time()[[3]]
  fit <- suppressWarnings(suppressMessages(lmer(as.formula(arguments[2]), d, REML = arguments[3] == "REML")))
  tests <- list(coef(summary(fit, correlation = FALSE)), anova(fit))
  c(proc.time()[[3]] - started, as.numeric(logLik(fit)))
}
cat("ready\n")
first <- once()
cat(if (first[1] < 5) apply(replicate(3, once()), 1, median) else first, "\n")
