# Arguments: a CSV with a row of counts for each person, first of noise and then of signal.
# Prints the posterior mean and SD of d_a, the slope, and the SDs of shift, stretch and sensitivity.
suppressMessages(library(rjags))
counts <- as.matrix(read.csv(commandArgs(TRUE)[1]))
size <- ncol(counts) / 2
model <- "model {
  for (p in 1:people) {
    own[p, 1:3] ~ dmnorm(centre, precision)
    for (k in 1:(size - 1)) {
      criterion[p, k] <- own[p, 1] + exp(own[p, 2]) * (tau[k] - mean(tau))
      below[p, 1, k + 1] <- phi(criterion[p, k])
      below[p, 2, k + 1] <- phi((criterion[p, k] - own[p, 3]) / sigma)
    }
    for (side in 1:2) {
      below[p, side, 1] <- 0
      below[p, side, size + 1] <- 1
      for (k in 1:size) { share[p, side, k] <- max(below[p, side, k + 1] - below[p, side, k], 1e-12) }
      counts[p, side, 1:size] ~ dmulti(share[p, side, 1:size], totals[p, side])
    }
  }
  tau[1] <- 0
  for (k in 2:(size - 1)) {
    gap[k] ~ dlnorm(-0.5, 0.5)
    tau[k] <- tau[k - 1] + gap[k]
  }
  centre[1] ~ dnorm(0, 0.1)
  centre[2] <- 0
  centre[3] ~ dnorm(0, 0.1)
  sigma ~ dlnorm(0, 0.25)
  precision ~ dwish(scale, 4)
  covariance <- inverse(precision)
  found[1] <- centre[3] / sqrt((1 + sigma^2) / 2)
  found[2] <- 1 / sigma
  for (j in 1:3) { found[2 + j] <- sqrt(covariance[j, j]) }
}"
tables <- aperm(array(counts, c(nrow(counts), size, 2)), c(1, 3, 2))
data <- list(counts = tables, totals = apply(tables, 1:2, sum), people = nrow(counts), size = size,
             scale = 0.1 * diag(3))
starts <- lapply(1:2, function(n) list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = n))
chains <- jags.model(textConnection(model), data, starts, n.chains = 2, n.adapt = 2000, quiet = TRUE)
update(chains, 2000, progress.bar = "none")
draws <- coda.samples(chains, "found", 10000, progress.bar = "none")
write.csv(cbind(summary(draws)$statistics[, 1:2], Rhat = gelman.diag(draws)$psrf[, 1]), row.names = FALSE)
