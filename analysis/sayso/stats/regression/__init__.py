"""Linear, logistic and ordinal mixed models, and the tests that they share."""
