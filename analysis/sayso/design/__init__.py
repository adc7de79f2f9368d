"""Lists, orders, test sets and simulated answers: pure functions of their seeds."""
