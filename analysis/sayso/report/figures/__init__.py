"""Draw the figures. Groups differ in marker as well as colour, so that grey works."""
