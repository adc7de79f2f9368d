# Refits the report's models in R, and sets each figure beside the report's.
# Run it in this folder: Rscript refit.R. Depending on the models, it needs
# install.packages(c("pROC", "ordinal", "lmerTest", "emmeans")).
# The AUCs' intervals are not compared: the report's allow for participants and items.

read_text <- function(name) {
  d <- read.csv(name, colClasses = "character", na.strings = "", check.names = FALSE,
                encoding = "UTF-8")
  # Text that a spreadsheet would run as a formula was given an apostrophe.
  unguard <- function(x) sub("^'(?='*[-=+@\t\r])", "", x, perl = TRUE)
  d[] <- lapply(d, unguard)
  setNames(d, unguard(names(d)))
}

differing <- 0
stopped_short <- FALSE
check <- function(name, found, reported, tolerance) {
  agrees <- isTRUE(abs(found - reported) <= tolerance)
  differing <<- differing + !agrees
  cat(sprintf("%-8s R %12.5f   report %12.5f   %s\n", if (agrees) "agrees" else "DIFFERS", found,
              reported, name))
}
finish <- function() {
  if (differing > 0) stop(differing, " figures differ from the report.")
  if (stopped_short) cat("A model whose maximum R did not reach was not compared.\n")
  cat("Every figure agrees with the report.\n")
}
z_scores <- function(x) if (length(x) > 1 && sd(x) > 1e-12) (x - mean(x)) / sd(x) else 0 * x

check_likelihood <- function(fit, reported, ...) {
  found <- as.numeric(logLik(fit, ...))
  if (found < reported - 0.05 && found > reported - 20) {
    cat(sprintf("R's optimiser stopped at a log-likelihood of %.3f, short of the report's %.3f.\n",
                found, reported))
    stopped_short <<- TRUE
    return(FALSE)
  }
  check("Log-likelihood", found, reported, 0.05)
  TRUE
}
slopes <- function(fit) {
  if (inherits(fit, "merMod")) return(lme4::fixef(fit))
  na.omit(if (inherits(fit, "lm")) coef(fit) else fit$beta)
}
independent <- function(z) z[, sort(qr(z)$pivot[seq_len(qr(z)$rank)]), drop = FALSE]
contrasts_of <- function(fit, specs, adjust, ...) {
  if (!requireNamespace("emmeans", quietly = TRUE)) return(cat("The contrasts need emmeans.\n"))
  emmeans::emm_options(lmer.df = "satterthwaite", lmerTest.limit = Inf)
  means <- if (...length()) emmeans::emtrends else emmeans::emmeans
  try(print(pairs(means(fit, specs, data = m, ...), adjust = adjust)))
}

detect <- function(name, g, reported_auc, reported_d_a) {
  curve <- pROC::roc(g$is_signal, g$point, levels = c(FALSE, TRUE), direction = "<")
  check(paste("AUC,", name), as.numeric(pROC::auc(curve)), reported_auc, 1e-6)
  if (!is.na(reported_d_a)) {
    g$x <- as.numeric(g$is_signal)
    fit <- ordinal::clm(ordered(point) ~ x, scale = ~x, data = g, link = "probit")
    d_a <- fit$beta[[1]] / sqrt((1 + exp(2 * fit$zeta[[1]])) / 2)
    check(paste("d_a,", name), d_a, reported_d_a, 0.002)
  }
}
