# Writes linear.json from the simulated designs in linear.csv. Run it in this folder.
# Needs Debian's r-cran-lmertest, r-cran-emmeans, r-cran-ordinal and r-cran-jsonlite.
suppressMessages({library(lmerTest); library(emmeans); library(ordinal); library(jsonlite)})
emm_options(lmer.df = "satterthwaite")
all <- read.csv("linear.csv", stringsAsFactors = TRUE)

both <- "(1 | participant) + (1 | item)"
# The right side, REML, the coding, and what to compare.
models <- list(
  list(paste("a +", both), TRUE, "treatment", "a"),
  list(paste("a * b +", both), FALSE, "sum", "a | b"),
  list("a * b + (1 + a | participant) + (1 + a | item)", TRUE, "treatment", "a * b"),
  list("a * b + (1 + a + b | participant) + (1 | item)", TRUE, "treatment", "b | a"),
  list("a * c + (1 + a | participant) + (1 + c | item)", TRUE, "sum", "c | a"),
  list("c + (1 + c | participant) + (1 | item)", FALSE, "treatment", "c"),
  list("x * c + (1 + x | participant) + (1 | item)", TRUE, "treatment", "x | c"),
  list("a * x + (1 + x | participant) + (1 + a | item)", FALSE, "treatment", "x | a"),
  list("a * g + (1 + a | participant) + (1 | item)", TRUE, "sum", "g | a"),
  list("a * b * c + (1 + a | participant) + (1 + b | item)", TRUE, "treatment", "c | a * b"),
  list("a / b + (0 + a | participant) + (1 | item)", TRUE, "treatment", "b | a"),
  list("a * b + (1 + a * b | participant) + (1 | item)", TRUE, "sum", "a | b"),
  list(paste("a * b +", both, "+ (1 | participant:a) + (1 | item:b)"), TRUE, "sum", "a"),
  list("a + x + (1 + x || participant) + (1 | item)", TRUE, "treatment", "a"),
  list("a * b + (1 + a * b | participant) + (1 + a | item)", FALSE, "sum", "a | b"),
  list("c * g + (1 | participant)", TRUE, "treatment", "c | g"),
  list("0 + c + (1 + a | item) + (1 | participant)", TRUE, "treatment", "c"),
  list("(a + b + c)^2 + (1 + a + b | participant) + (1 + a + b | item)", TRUE, "sum", "a | c"),
  list("a * c + x + (1 + a + x | participant) + (1 | item)", FALSE, "treatment", "a * c"),
  list("a * b + scale(x) + (1 + a | participant) + (1 + b | item)", TRUE, "treatment", "a | b")
)

columns <- function(table, names) setNames(lapply(names, function(n) unname(table[, n])), names(names))
compared <- function(fit, wanted, d) {
  is_slope <- startsWith(wanted, "x |")
  specs <- as.formula(paste("~", if (is_slope) sub("x |", "", wanted, fixed = TRUE) else wanted))
  means <- suppressMessages(if (is_slope) emtrends(fit, specs, "x", data = d)
                            else emmeans(fit, specs, data = d, nesting = NULL))
  pairs <- as.data.frame(pairs(means))
  list(means = predict(means), mean_errors = summary(means)$SE, estimates = pairs$estimate,
       errors = pairs$SE, dfs = pairs$df, p = pairs$p.value)
}

linear <- function(number) {
  m <- models[[number]]
  d <- all[all$design == number, ]
  options(contrasts = c(paste0("contr.", m[[3]]), "contr.poly"))
  formula <- paste("rating ~", m[[1]])
  # One optimiser alone can stop on a boundary short of the maximum, so the best of several counts.
  controls <- list(
    lmerControl("bobyqa", optCtrl = list(rhoend = 1e-9, maxfun = 1e5)),
    lmerControl("nloptwrap", optCtrl = list(xtol_abs = 1e-12, ftol_abs = 1e-12, xtol_rel = 1e-12)),
    lmerControl("Nelder_Mead", optCtrl = list(maxfun = 1e5, FtolAbs = 1e-12, XtolRel = 1e-12))
  )
  fits <- lapply(controls, function(control) suppressWarnings(suppressMessages(
    do.call(lmer, list(as.formula(formula), d, REML = m[[2]], control = control)))))
  fit <- fits[[which.max(sapply(fits, logLik))]]
  list(
    design = number, formula = formula, ml = !m[[2]], coding = m[[3]], compare = m[[4]],
    log_likelihood = as.numeric(logLik(fit)), aic = AIC(fit), bic = BIC(fit), sigma = sigma(fit),
    singular = isSingular(fit, 1e-3), names = names(fixef(fit)),
    first_residuals = unname(residuals(fit)[1:5]),
    coefficients = columns(coef(summary(fit)), c(estimates = "Estimate", errors = "Std. Error", dfs = "df")),
    tests = columns(anova(fit), c(f = "F value", df = "NumDF", df_error = "DenDF", p = "Pr(>F)")),
    joint_f = joint_tests(fit, data = d, nesting = NULL)$F.ratio, compared = compared(fit, m[[4]], d)
  )
}
found <- lapply(seq_along(models), linear)

options(contrasts = c("contr.treatment", "contr.poly"))
d <- all[all$design == 5, ]
d$yes <- d$rating > 1
d$points <- ordered(pmin(pmax(round(d$rating), -1), 3))
other <- function(fit) {
  joint <- joint_tests(fit)
  list(log_likelihood = as.numeric(logLik(fit)), compared = compared(fit, "c | a", d),
       chi_squared = joint$F.ratio * joint$df1)
}
logistic <- glmer(yes ~ a * c + (1 | participant) + (1 | item), d, binomial, glmerControl("bobyqa", tolPwrss = 1e-12))
ordinal <- clmm(points ~ a * c + (1 | participant) + (1 | item), data = d, link = "probit")
large <- lmer(rating ~ a * c + (1 + a | participant) + (1 | item), d)
ratio <- anova(large, lmer(rating ~ a + c + (1 | participant) + (1 | item), d))
plain <- lm(rating ~ a * c + x, d)
simple <- joint_tests(large, by = "a")

versions <- sapply(c("lme4", "lmerTest", "emmeans", "ordinal"), function(p) as.character(packageVersion(p)), simplify = FALSE)
write_json(list(
  versions = versions, linear = found,
  logistic = c(other(logistic), list(estimates = unname(fixef(logistic)))), ordinal = other(ordinal),
  ratio = list(aic = ratio$AIC, bic = ratio$BIC, chi_squared = ratio$Chisq[2], df = ratio$Df[2], p = ratio$`Pr(>Chisq)`[2]),
  simple_effects = simple$F.ratio,
  plain = list(errors = unname(coef(summary(plain))[, 2]), df = plain$df.residual,
               r_squared = summary(plain)$r.squared, log_likelihood = as.numeric(logLik(plain)))
), "linear.json", auto_unbox = TRUE, digits = 8)
