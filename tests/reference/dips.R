# Writes dips.json: Hartigan's dip and its p for simulated samples, by R's diptest 0.76.
set.seed(1)
cases <- mapply(function(n, gap, digits) {
  x <- round(rnorm(n) + gap * (runif(n) < 0.4), digits)
  test <- diptest::dip.test(x)
  sprintf('{"dip": %.10f, "p": %.4f, "values": [%s]}', test$statistic, test$p.value, toString(x))
}, c(10, 12, 20, 35, 50, 80, 100, 150), c(0, 6, 4, 0, 3, 4, 0, 3), c(3, 0, 1, 3, 1, 2, 1, 3))
cat("[\n", paste(cases, collapse = ",\n"), "\n]\n", sep = "", file = "dips.json")
