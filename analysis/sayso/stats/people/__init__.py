"""A model of ratings in which each person uses the scale in a way of their own."""
