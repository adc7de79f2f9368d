"""Language models, and how well they predict acceptability."""
