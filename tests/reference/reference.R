# Writes reference.json from the simulated designs in simulated.csv. Run it in this folder.
# Needs Debian's r-cran-ordinal, r-cran-proc and r-cran-jsonlite.
suppressMessages({library(ordinal); library(pROC); library(jsonlite)})
all <- read.csv("simulated.csv", stringsAsFactors = TRUE)

both <- "(1 | participant) + (1 | item)"
models <- list(
  list(1, paste("rating ~ a * b +", both), "probit", "treatment"),
  list(2, paste("rating ~ a * b + x +", both), "logit", "treatment"),
  list(3, "rating ~ a * b + (1 + a | participant) + (1 | item)", "probit", "treatment"),
  list(4, "rating ~ a * b + (1 + a | participant) + (1 + a | item)", "logit", "sum"),
  list(5, paste("rating ~ a + b +", both), "logit", "treatment"),
  list(6, "rating ~ a * c + (1 | participant) + (1 + a | item)", "probit", "sum"),
  list(7, "rating ~ a / b + (0 + a | participant) + (1 | item)", "probit", "treatment"),
  list(8, "rating ~ (a + b + c)^2 - b:c + (1 | item)", "logit", "treatment"),
  list(9, paste("rating ~ a * b +", both, "+ (1 | item:b)"), "probit", "sum"),
  list(10, paste("rating ~ a * x + c +", both), "logit", "sum"),
  list(11, "rating ~ a * b + c", "logit", "sum", "a + b"),
  list(12, "rating ~ a * b + x", "probit", "treatment", "a"),
  list(12, "rating ~ a + b + (1 | participant)", "probit", "treatment", "a")
)

fit_one <- function(m) {
  d <- all[all$design == m[[1]], ]
  d[c("rating", "participant", "item")] <- lapply(d[c("rating", "participant", "item")], factor)
  options(contrasts = c(paste0("contr.", m[[4]]), "contr.poly"))
  formula <- as.formula(m[[2]])
  scale <- if (length(m) > 4) m[[5]] else ""
  sds <- list()
  if (scale == "") {
    # By default nlminb often stops at its limit of 150 iterations, short of the maximum.
    control <- clmm.control(iter.max = 5000, eval.max = 10000)
    fit <- suppressWarnings(clmm(formula, data = d, link = m[[3]], control = control))
    sds <- lapply(VarCorr(fit), function(v) as.list(attr(v, "stddev")))
    count <- c(length(fit$alpha), length(fit$beta), 0)
  } else if (grepl("|", m[[2]], fixed = TRUE)) {
    # clmm has no scale term; its predecessor has one, with a single random intercept. Its Laplace
    # fit then disagrees with its own quadrature by 1.4 in log-likelihood, so quadrature is used.
    fit <- clmm2(rating ~ a + b, scale = ~a, random = participant, data = d, link = m[[3]],
                 Hess = TRUE, nAGQ = 10)
    sds <- list(participant = list("(Intercept)" = unname(fit$stDev)))
    count <- c(length(fit$Alpha), length(fit$beta), length(fit$zeta))
  } else {
    fit <- clm(formula, scale = as.formula(paste("~", scale)), data = d, link = m[[3]])
    count <- c(length(fit$alpha), length(fit$beta), length(fit$zeta))
  }
  kept <- seq_len(sum(count))
  list(
    design = m[[1]], formula = m[[2]], link = m[[3]], coding = m[[4]], scale = scale,
    log_likelihood = as.numeric(logLik(fit)), names = names(coef(fit))[kept],
    estimates = unname(coef(fit))[kept], errors = unname(sqrt(diag(vcov(fit))))[kept], sds = sds
  )
}

# Design 1 is complete, so sorting by participant pairs its trials.
d <- all[all$design == 1, ]
d <- d[order(d$a, d$participant), ]
curve <- function(d, values) roc(d$a, values, levels = c("bad", "good"), direction = "<")
halves <- split(d, d$b)
rated <- lapply(halves, function(h) curve(h, h$rating))
# Without ties, Venkatraman's statistic does not depend on how they are broken.
untied <- lapply(halves, function(h) curve(h, h$rating + ((h$participant * 37 + h$item * 101) %% 997) / 1000))
test <- function(curves, method, paired) {
  found <- suppressWarnings(roc.test(curves$long, curves$short, method = method, paired = paired, boot.n = 4000, progress = "none"))
  list(statistic = unname(found$statistic), p = found$p.value)
}
set.seed(1)
rocs <- list(
  delong = test(rated, "delong", FALSE), delong_paired = test(rated, "delong", TRUE),
  venkatraman = test(untied, "venkatraman", FALSE), venkatraman_paired = test(untied, "venkatraman", TRUE),
  partial_auc_to_0.35 = as.numeric(auc(rated$long, partial.auc = c(1, 0.65)))
)

versions <- sapply(c("base", "ordinal", "pROC"), function(p) as.character(packageVersion(p)), simplify = FALSE)
write_json(list(versions = versions, rocs = rocs, models = lapply(models, fit_one)),
           "reference.json", auto_unbox = TRUE, digits = 8, pretty = TRUE)
