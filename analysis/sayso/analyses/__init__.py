"""From the trial table to results: choose the trials, call the statistics, say what was done."""
