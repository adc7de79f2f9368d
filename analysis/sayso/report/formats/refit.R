# Refits the report's main models in R, and sets each figure beside the report's.
# Run it in this folder: Rscript refit.R. It needs install.packages(c("pROC", "ordinal")).
# Intervals are not compared: the report's allow for participants and items, and these do not.
suppressPackageStartupMessages({
  library(pROC)
  library(ordinal)
})

d <- read.csv("trials.csv", colClasses = "character", na.strings = "", check.names = FALSE,
              encoding = "UTF-8")
# Text that a spreadsheet would run as a formula was given an apostrophe.
unguard <- function(x) sub("^'(?='*[-=+@\t\r])", "", x, perl = TRUE)
d[] <- lapply(d, unguard)
names(d) <- unguard(names(d))

differing <- 0
check <- function(name, found, reported, tolerance) {
  agrees <- isTRUE(abs(found - reported) <= tolerance)
  differing <<- differing + !agrees
  cat(sprintf("%-8s R %12.5f   report %12.5f   %s\n", if (agrees) "agrees" else "DIFFERS", found,
              reported, name))
}
finish <- function() {
  if (differing > 0) stop(differing, " figures differ from the report.")
  cat("Every figure agrees with the report.\n")
}
z_scores <- function(x) if (length(x) > 1 && sd(x) > 1e-12) (x - mean(x)) / sd(x) else 0 * x
as_ranks <- function(x) if (all(x %in% c("no", "yes", NA))) x else as.numeric(x)

detect <- function(name, g, reported_auc, reported_d_a) {
  curve <- roc(g$is_signal, g$point, levels = c(FALSE, TRUE), direction = "<")
  check(paste("AUC,", name), as.numeric(auc(curve)), reported_auc, 1e-6)
  if (!is.na(reported_d_a)) {
    g$x <- as.numeric(g$is_signal)
    fit <- clm(ordered(point) ~ x, scale = ~x, data = g, link = "probit")
    d_a <- fit$beta[[1]] / sqrt((1 + exp(2 * fit$zeta[[1]])) / 2)
    check(paste("d_a,", name), d_a, reported_d_a, 0.002)
  }
}
